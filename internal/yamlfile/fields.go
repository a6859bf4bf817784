package yamlfile

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// field is a struct field as a file has it. The json tag gives its key, and the
// file tag any of these, with commas between:
//
//	required    it must be there
//	shorthand   it takes the value when a single one stands for the whole mapping
//	oneof=a|b   its choices
//	word=a|b    a number may be one of these instead, which read as Word, Word-1 and so on
//	choice=step each item of the list has exactly one key, and is called a step; "- settle" is short for "- settle: {}"
//	beside=a|b  in such an item, it may stand beside the key a or b
//	any         a json.RawMessage may hold any value but null, and not only a mapping
//	-           files do not have it
type field struct {
	key                 string
	index               []int
	required, shorthand bool
	anyValue            bool
	oneOf, beside       []string
	choice              string
	words               []string
}

// Word is the value of a number for which the file has the field's first word.
const Word = -1

// knownFields caches fieldsOf, since a search names steps all the time.
var knownFields sync.Map

// fieldsOf returns a list that the caller must not change.
func fieldsOf(t reflect.Type) []field {
	known, ok := knownFields.Load(t)
	if !ok {
		known, _ = knownFields.LoadOrStore(t, readFields(t))
	}
	fields, _ := known.([]field)
	return fields
}

func readFields(t reflect.Type) []field {
	var fields []field
	for _, sf := range reflect.VisibleFields(t) {
		key, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
		options := strings.Split(sf.Tag.Get("file"), ",")
		if key == "" || key == "-" || options[0] == "-" {
			continue
		}
		f := field{key: key, index: sf.Index, required: slices.Contains(options, "required"),
			shorthand: slices.Contains(options, "shorthand"), anyValue: slices.Contains(options, "any")}
		for _, option := range options {
			if choices, ok := strings.CutPrefix(option, "oneof="); ok {
				f.oneOf = strings.Split(choices, "|")
			}
			if words, ok := strings.CutPrefix(option, "word="); ok {
				f.words = strings.Split(words, "|")
			}
			if keys, ok := strings.CutPrefix(option, "beside="); ok {
				f.beside = strings.Split(keys, "|")
			}
			if noun, ok := strings.CutPrefix(option, "choice="); ok {
				f.choice = noun
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// choices is the end of a message that asks for the field.
func (f field) choices() string {
	if f.oneOf == nil {
		return ""
	}
	return "; the choices are " + strings.Join(f.oneOf, ", ")
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}
