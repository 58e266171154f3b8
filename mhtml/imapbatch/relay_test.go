package imapbatch

import (
	"bufio"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	. "github.com/relink/relink/internal/testenv"
)

var literalAtEnd = regexp.MustCompile(`\{(\d+)\+?\}\r\n$`)

// readUnit reads a whole command or response. A client must use LITERAL+.
func readUnit(from *bufio.Reader) (string, error) {
	var unit strings.Builder
	for {
		line, err := from.ReadString('\n')
		if err != nil {
			return "", err
		}
		unit.WriteString(line)
		match := literalAtEnd.FindStringSubmatch(line)
		if match == nil {
			return unit.String(), nil
		}
		size, _ := strconv.ParseInt(match[1], 10, 64) // They are digits.
		if _, err := io.CopyN(&unit, from, size); err != nil {
			return "", err
		}
	}
}

// hangUp, at the end of what a habit returns, closes the connection.
const hangUp = "\x00hang up"

// habits gives a server the ways of another. Each function returns what to pass on in place of a command or response, and may be nil.
func habits(command, response func(string) string) Relay {
	return func(to io.Writer, from io.Reader, toServer bool) {
		change := response
		if toServer {
			change = command
		}
		units := bufio.NewReader(from)
		for {
			unit, err := readUnit(units)
			if err != nil {
				return
			}
			if change != nil {
				unit = change(unit)
			}
			unit, ends := strings.CutSuffix(unit, hangUp)
			if _, err := io.WriteString(to, unit); err != nil || ends {
				return
			}
		}
	}
}

// isCommand reports whether the first line of a command holds a text.
func isCommand(unit, text string) bool {
	line, _, _ := strings.Cut(unit, "\n")
	return strings.Contains(line, text)
}

// answering returns a relay that answers a command itself whenever answer gives a text for it. TAG stands for the command's tag.
func answering(answer func(command string) string) Relay {
	var answers sync.Map
	var count int
	var mutex sync.Mutex
	command := func(unit string) string {
		mutex.Lock()
		defer mutex.Unlock()
		text := answer(unit)
		if text == "" {
			return unit
		}
		tag, _, _ := strings.Cut(unit, " ")
		count++
		standIn := "X" + strconv.Itoa(count)
		answers.Store(standIn, strings.ReplaceAll(text, "TAG", tag))
		return standIn + " NOOP\r\n"
	}
	response := func(unit string) string {
		tag, _, _ := strings.Cut(unit, " ")
		if text, ok := answers.Load(tag); ok {
			return text.(string)
		}
		return unit
	}
	return habits(command, response)
}

func withCapability(response, name string) string {
	return strings.Replace(response, "CAPABILITY IMAP4rev1", "CAPABILITY IMAP4rev1 "+name, 1)
}

var appendedLiteral = regexp.MustCompile(`\{(\d+)\+\}\r\n`)

// altering returns a habit that passes each appended message through a function.
func altering(alter func(message string) string) func(string) string {
	return func(command string) string {
		if !isCommand(command, " APPEND ") {
			return command
		}
		var altered strings.Builder
		for {
			match := appendedLiteral.FindStringSubmatchIndex(command)
			if match == nil {
				return altered.String() + command
			}
			size, _ := strconv.Atoi(command[match[2]:match[3]]) // They are digits.
			message := command[match[1]:][:size]
			if size > 0 {
				message = alter(message)
			}
			altered.WriteString(command[:match[0]] + "{" + strconv.Itoa(len(message)) + "+}\r\n" + message)
			command = command[match[1]+size:]
		}
	}
}
