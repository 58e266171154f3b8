package header

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// Param is a parameter of Content-Type or Content-Disposition, with its name in lower case.
type Param struct{ Name, Value string }

// Params lists parameters as written: continuations are not yet joined.
type Params []Param

// ParseParams splits a value such as `text/html; charset=utf-8`. The first
// result is in lower case. Unlike mime.ParseMediaType it reads on after a
// fault, and reports whether there was none.
func ParseParams(value string) (main string, params Params, clean bool) {
	value = strings.TrimLeft(skipComments(value), `"`)
	end := indexOr(value, ";(\""+space)
	main, value, clean = strings.ToLower(value[:end]), value[end:], true
	for {
		if value = skipComments(value); value == "" {
			return main, params, clean
		}
		if value[0] != ';' {
			clean = false
		}
		value = skipComments(strings.TrimLeft(value, ";"+space))
		end = indexOr(value, ";=")
		name := strings.TrimRight(value[:end], space)
		if value = value[end:]; !strings.HasPrefix(value, "=") {
			clean = clean && name == ""
			continue
		}
		var wellFormed bool
		param := Param{Name: strings.ToLower(name[strings.LastIndexAny(name, space)+1:])}
		param.Value, value, wellFormed = cutValue(strings.TrimLeft(value[1:], space), param.Name)
		params, clean = append(params, param), clean && wellFormed
	}
}

func indexOr(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

func skipComments(s string) string {
	for s = strings.TrimLeft(s, space); strings.HasPrefix(s, "("); s = strings.TrimLeft(s, space) {
		n := commentLength(s)
		if n == 0 {
			return ""
		}
		s = s[n:]
	}
	return s
}

// Only these two are unescaped: Outlook leaves the backslashes of a path as they are.
var quotedPairs = strings.NewReplacer(`\"`, `"`, `\\`, `\`, "\r", "", "\n", "")

func cutValue(s, name string) (value, rest string, clean bool) {
	if !strings.HasPrefix(s, `"`) {
		ends := ";" + space
		if name == "name" || name == "filename" { // Mailers leave spaces in these unquoted.
			ends = ";\r\n"
		}
		end := indexOr(s, ends)
		value = strings.TrimRight(s[:end], space+`"`)
		return value, s[end:], isToken(value)
	}
	end := 1
	for ; end < len(s) && s[end] != '"'; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	if end >= len(s) {
		end = indexOr(s, ";\r\n")
		return strings.TrimSuffix(s[1:end], `"`), s[end:], false
	}
	if value = s[1:end]; strings.ContainsAny(value, "\\\n") {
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
		if s.encoded {
			if fields := strings.SplitN(s.value, "'", 3); i == 0 && len(fields) == 3 {
				label, s.value = fields[0], fields[2]
			}
			if decoded, err := url.PathUnescape(s.value); err == nil {
				s.value = decoded
			}
		}
		joined.WriteString(s.value)
	}
	if encoding, _ := charset.Lookup(label); encoding != nil {
		if text, err := encoding.NewDecoder().String(joined.String()); err == nil {
			return text
		}
	}
	return joined.String()
}

// maxNames bounds the work of All, which no real header comes near.
const maxNames = 64

// All returns the parameters by name, joined and decoded.
func (ps Params) All() map[string]string {
	all := map[string]string{}
	for _, p := range ps {
		name, _, _ := strings.Cut(p.Name, "*")
		if _, done := all[name]; !done && isToken(name) && len(all) < maxNames {
			all[name] = ps.Get(name)
		}
	}
	return all
}

func isToken(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`()<>@,;:\"/[]?=`, r) })
}
