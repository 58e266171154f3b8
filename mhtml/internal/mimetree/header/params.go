package header

import (
	"slices"
	"strconv"
	"strings"

	"github.com/relink/relink/internal/ascii"
	"github.com/relink/relink/internal/charset"
	"github.com/relink/relink/internal/uri"
)

// Param is a parameter of Content-Type or Content-Disposition, with its name in lower case.
type Param struct{ Name, Value string }

// Params lists parameters as written: continuations are not yet joined.
type Params []Param

// ParseParams splits a value such as `text/html; charset=utf-8`. The first
// result is in lower case. Unlike mime.ParseMediaType it reads on after a
// fault, and reports whether there was none.
func ParseParams(value string) (main string, params Params, wellFormed bool) {
	value = strings.TrimLeft(skipComments(value), `"`)
	main, rest := cutAtAny(value, endsMain)
	wellFormed = true
	for rest = skipComments(rest); rest != ""; rest = skipComments(rest) {
		if rest[0] != ';' {
			wellFormed = false
		}
		var name string
		name, rest = cutAtAny(skipComments(skipSeparators(rest)), endsName)
		name = trimSpace(name)
		if !strings.HasPrefix(rest, "=") {
			wellFormed = wellFormed && name == ""
			continue
		}
		lastWord := name[strings.LastIndexAny(name, space)+1:]
		param := Param{Name: strings.ToLower(lastWord)}
		var valueIsWellFormed bool
		param.Value, rest, valueIsWellFormed = cutValue(skipSpace(rest[1:]), param.Name)
		params = append(params, param)
		wellFormed = wellFormed && valueIsWellFormed
	}
	return strings.ToLower(main), params, wellFormed
}

// What ends each kind of word.
var (
	endsMain     = ascii.SetOf(`;("` + space)
	endsName     = ascii.SetOf(";=")
	endsValue    = ascii.SetOf(";" + space)
	endsFilename = ascii.SetOf(";\r\n")
	notInToken   = ascii.PrintableBut(`()<>@,;:\"/[]?= `).Inverse()
)

// cutAtAny splits s before the first byte of a set.
func cutAtAny(s string, ends *ascii.Set) (before, rest string) {
	i := 0
	for i < len(s) && !ends[s[i]] {
		i++
	}
	return s[:i], s[i:]
}

func skipSeparators(s string) string {
	for s != "" && endsValue[s[0]] {
		s = s[1:]
	}
	return s
}

func skipComments(s string) string {
	s = skipSpace(s)
	for strings.HasPrefix(s, "(") {
		length := commentLength(s)
		if length == 0 { // It is never closed.
			return ""
		}
		s = skipSpace(s[length:])
	}
	return s
}

// Only these two are unescaped: Outlook leaves the backslashes of a path as they are.
var quotedPairs = strings.NewReplacer(`\"`, `"`, `\\`, `\`, "\r", "", "\n", "")

func cutValue(s, name string) (value, rest string, wellFormed bool) {
	if strings.HasPrefix(s, `"`) {
		return cutQuoted(s)
	}
	ends := endsValue
	if name == "name" || name == "filename" { // Mailers leave spaces in these unquoted.
		ends = endsFilename
	}
	value, rest = cutAtAny(s, ends)
	value = strings.TrimRight(value, space+`"`)
	return value, rest, isToken(value)
}

func cutQuoted(s string) (value, rest string, wellFormed bool) {
	end := 1
	for end < len(s) && s[end] != '"' {
		if s[end] == '\\' {
			end++
		}
		end++
	}
	if end >= len(s) { // It is never closed.
		value, rest = cutAtAny(s[1:], endsFilename)
		return strings.TrimSuffix(value, `"`), rest, false
	}
	value = s[1:end]
	if ascii.StringHoldsAny(value, "\\\n") {
		value = quotedPairs.Replace(value)
	}
	return value, s[end+1:], true
}

// Get returns a parameter's value, joined and decoded by RFC 2231.
func (ps Params) Get(name string) string {
	var plain string
	var sections []section
	for _, p := range ps {
		rest, ok := strings.CutPrefix(p.Name, name)
		if ok && rest == "" && plain == "" {
			plain = p.Value
		} else if ok && strings.HasPrefix(rest, "*") {
			number, _ := strconv.Atoi(strings.Trim(rest, "*")) // "name*" has no number, and is the first.
			sections = append(sections, section{number, strings.HasSuffix(rest, "*"), p.Value})
		}
	}
	if sections == nil {
		return plain
	}
	return joinSections(sections)
}

type section struct {
	number  int
	encoded bool
	value   string
}

func joinSections(sections []section) string {
	slices.SortStableFunc(sections, func(a, b section) int { return a.number - b.number })
	var label string
	var joined strings.Builder
	for i, s := range sections {
		if !s.encoded {
			joined.WriteString(s.value)
			continue
		}
		value := s.value
		fields := strings.SplitN(value, "'", 3) // charset'language'text
		if i == 0 && len(fields) == 3 {
			label = fields[0]
			value = fields[2]
		}
		joined.WriteString(uri.Unescape(value))
	}
	if label == "" {
		return joined.String()
	}
	text, _ := charset.Text([]byte(joined.String()), label)
	return string(text)
}

// maxNames bounds the work of All, which no real header comes near.
const maxNames = 64

// All returns the parameters by name, joined and decoded.
func (ps Params) All() map[string]string {
	all := map[string]string{}
	for _, p := range ps {
		name, _, _ := strings.Cut(p.Name, "*")
		_, done := all[name]
		if !done && isToken(name) && len(all) < maxNames {
			all[name] = ps.Get(name)
		}
	}
	return all
}

func isToken(s string) bool {
	_, rest := cutAtAny(s, notInToken)
	return s != "" && rest == ""
}
