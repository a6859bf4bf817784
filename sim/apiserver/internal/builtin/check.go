package builtin

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A check is a place in an object, and gathers what is wrong there.
type check struct {
	errs *field.ErrorList
	// path is followed only if exact is set.
	path  *field.Path
	exact bool
}

// checked runs a validation. Building paths is most of its cost, so it does that in a second pass, if the first finds
// fault.
func checked(validate func(check)) (errs field.ErrorList) {
	if validate(check{errs: &errs}); len(errs) > 0 {
		errs = nil
		validate(check{errs: &errs, exact: true})
	}
	return errs
}

// in takes one name, or several with dots between them.
func (c check) in(name string) check {
	if c.exact {
		c.path = c.path.Child(name)
	}
	return c
}

func (c check) index(i int) check {
	if c.exact {
		c.path = c.path.Index(i)
	}
	return c
}

func (c check) key(key string) check {
	if c.exact {
		c.path = c.path.Key(key)
	}
	return c
}

func (c check) add(errs ...*field.Error)      { *c.errs = append(*c.errs, errs...) }
func (c check) required()                     { c.add(field.Required(c.path, "")) }
func (c check) forbidden(why string)          { c.add(field.Forbidden(c.path, why)) }
func (c check) invalid(value any, why string) { c.add(field.Invalid(c.path, value, why)) }

// needs reports whether a required value is there.
func (c check) needs(there bool) bool {
	if !there {
		c.required()
	}
	return there
}

// A form returns its complaints about a string.
type form func(string) []string

var (
	dnsLabel      form = validation.IsDNS1123Label
	dnsSubdomain  form = validation.IsDNS1123Subdomain
	qualifiedName form = content.IsLabelKey
	configKey     form = validation.IsConfigMapKey
)

func (c check) is(value string, f form) {
	for _, complaint := range f(value) {
		c.invalid(value, complaint)
	}
}

func (c check) optional(value string, f form) {
	if value != "" {
		c.is(value, f)
	}
}

func (c check) given(value string, f form) {
	if c.needs(value != "") {
		c.is(value, f)
	}
}

// forbiddenIfSet reports each of the named fields that is set.
func (c check) forbiddenIfSet(why string, fields map[string]bool) {
	for name, set := range fields {
		if set {
			c.in(name).forbidden(why)
		}
	}
}

func (c check) immutable(value, old any) {
	if !equality.Semantic.DeepEqual(value, old) {
		c.invalid(value, apivalidation.FieldImmutableErrorMsg)
	}
}

func (c check) labels(labels map[string]string) {
	c.add(metavalidation.ValidateLabels(labels, c.path)...)
}

func (c check) selector(selector *metav1.LabelSelector) {
	c.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, c.path)...)
}

func (c check) port(number int32) { within(c, &number, 1, math.MaxUint16) }

func (c check) portOrName(port intstr.IntOrString) {
	if port.Type == intstr.Int {
		c.port(port.IntVal)
	} else {
		c.is(port.StrVal, validation.IsValidPortName)
	}
}

func (c check) protocol(protocol corev1.Protocol) {
	oneOf(c, protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
}

func (c check) ip(address string) bool {
	errs := validation.IsValidIPForLegacyField(c.path, address, false, nil)
	c.add(errs...)
	return len(errs) == 0
}

func (c check) cidr(block string) {
	c.add(validation.IsValidCIDRForLegacyField(c.path, block, false, nil)...)
}

// amount checks a number or a percentage, and returns it as a share of 100.
func (c check) amount(value *intstr.IntOrString, atMostAll bool) int {
	if value == nil {
		return 0
	}
	n, err := intstr.GetScaledValueFromIntOrPercent(value, 100, false)
	switch {
	case err != nil || n < 0:
		c.invalid(value.String(), "must be a number or a percentage, and not negative")
	case atMostAll && value.Type == intstr.String && n > 100:
		c.invalid(value.String(), "must not be greater than 100%")
	}
	return n
}

// within passes an absent value.
func within[T int32 | int64](c check, value *T, minValue, maxValue T) {
	if value != nil && (*value < minValue || *value > maxValue) {
		c.invalid(*value, fmt.Sprintf("must be between %d and %d, inclusive", minValue, maxValue))
	}
}

// atLeast passes an absent value.
func atLeast[T int32 | int64](c check, value *T, minValue T) {
	if value != nil && *value < minValue {
		c.invalid(*value, fmt.Sprintf("must be greater than or equal to %d", minValue))
	}
}

func oneOf[T ~string](c check, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		c.add(field.NotSupported(c.path, value, slices.Clone(allowed)))
	}
}

// unique adds a value to seen.
func unique[T comparable](c check, seen *[]T, value T) {
	if slices.Contains(*seen, value) {
		c.add(field.Duplicate(c.path, value))
	}
	*seen = append(*seen, value)
}

func count(set ...bool) (n int) {
	for _, is := range set {
		if is {
			n++
		}
	}
	return n
}

// alternatives are fields of which only one may be set.
type alternatives struct {
	check
	what  string
	taken bool
}

// takes reports whether a field is set, and is the first that is.
func (a *alternatives) takes(name string, set bool) (check, bool) {
	if !set {
		return a.check, false
	}
	at, first := a.in(name), !a.taken
	if a.taken = true; !first {
		at.forbidden("may not specify more than 1 " + a.what)
	}
	return at, first
}
