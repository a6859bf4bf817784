package target

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// placeholder matches what stands for a name in the name of an object or a file.
var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func checkPlaceholders(text string, at yamlfile.Node) {
	if unknown := placeholder.FindString(member.FillNames(text, "", "")); unknown != "" {
		at.Errorf("%s stands for nothing here; the choices are {pod} and {resource}", unknown)
	}
}

func (t memberChecker) checkTLS(list yamlfile.Node) {
	for i, tls := range t.Members.TLS {
		at := list.Item(i)
		switch port := at.Key("port"); {
		case !port.Sound():
		case !slices.Contains(t.Members.Ports(), tls.Port):
			port.Errorf("members answer nothing at port %d; declare what they say there too", tls.Port)
		case t.Members.TLSAt(tls.Port) != &t.Members.TLS[i]:
			port.Errorf("port %d is under tls twice", tls.Port)
		}
		if (tls.Cert == "") != (tls.Key == "") && at.Sound() {
			at.Errorf("cert and key go together: give both, or neither")
		}
		checkFile(tls.Cert, at.Key("cert"))
		checkFile(tls.Key, at.Key("key"))
		checkFile(tls.ClientCA, at.Key("clientCA"))
	}
}

func checkFile(file string, at yamlfile.Node) {
	if file == "" {
		return
	}
	checkPlaceholders(file, at)
	if secret, key, _ := strings.Cut(file, "/"); !path.IsAbs(file) &&
		(key == "" || strings.Contains(key, "/") || strings.HasPrefix(secret, ".")) {
		at.Errorf("%q is neither an absolute path in the pod, nor SECRET/KEY", file)
	}
}

// checkProgram also finds the folder that the program runs in.
// The command stays as it is written, since traces hold it.
func (t memberChecker) checkProgram(at yamlfile.Node, from folder) {
	p := t.Members.Program
	if p == nil || !at.Sound() {
		return
	}
	checkPort(p.Port, at.Key("port"))
	others := t.Members
	if others.Program = nil; slices.Contains(others.Ports(), p.Port) {
		at.Key("port").Errorf("members answer something else at port %d", p.Port)
	}
	if len(p.Command) == 0 || p.Command[0] == "" {
		at.Key("command").Errorf("the command must name the program")
	}
	for i, word := range p.Command {
		_, err := expand(word, nil)
		at.Key("command").Item(i).Check(err)
	}
	var err error
	p.Dir, err = filepath.Abs(from.resolve("."))
	at.Check(err)
}

// ProgramCommand is the command of members.program, with each ${NAME} replaced.
func (t *Target) ProgramCommand() (command []string, err error) {
	command = slices.Clone(t.Members.Program.Command)
	for i := 0; i < len(command) && err == nil; i++ {
		command[i], err = expand(command[i], nil)
	}
	return command, err
}
