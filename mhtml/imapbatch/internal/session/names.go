package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/emersion/go-imap/v2"
)

// Inbox is the name of the one mailbox that every account has.
const Inbox = "INBOX"

// Names says how a server names mailboxes (RFC 2342).
type Names struct {
	Delimiter string   // between the levels of a name
	personal  string   // the prefix of the user's own mailboxes, such as "INBOX."
	foreign   []string // the prefixes of shared mailboxes and other users'
}

// Names asks the server once.
func (s *Session) Names() (*Names, error) {
	if s.names != nil {
		return s.names, nil
	}
	names := &Names{Delimiter: "/", foreign: []string{"#"}} // RFC 3501 section 5.1.2
	var delimiter rune
	if s.Has(imap.CapNamespace) {
		spaces, err := ask(s, func() (*imap.NamespaceData, error) { return s.client.Namespace().Wait() })
		if err != nil {
			return nil, fmt.Errorf("ask for the namespaces: %w", err)
		}
		if len(spaces.Personal) > 0 {
			names.personal = spaces.Personal[0].Prefix
			delimiter = spaces.Personal[0].Delim
		}
		for _, space := range slices.Concat(spaces.Other, spaces.Shared) {
			names.foreign = append(names.foreign, space.Prefix)
		}
	}
	if delimiter == 0 {
		root, err := s.list("")
		if err != nil {
			return nil, err
		}
		if len(root) > 0 {
			delimiter = root[0].Delim
		}
	}
	if delimiter != 0 {
		names.Delimiter = string(delimiter)
	}
	s.names = names
	return names, nil
}

// IsPersonal reports whether a mailbox is the user's own.
func (n *Names) IsPersonal(name string) bool {
	return name == Inbox || strings.HasPrefix(name, n.personal) && !n.hasForeignPrefix(name)
}

// hasForeignPrefix reports whether a name or pattern starts with the name of another namespace.
func (n *Names) hasForeignPrefix(name string) bool {
	// go-imap leaves prefixes as the server spells them.
	spelled := encodeMailboxName(name, false) + n.Delimiter
	return slices.ContainsFunc(n.foreign, func(prefix string) bool {
		return prefix != "" && !strings.HasPrefix(n.personal, prefix) && strings.HasPrefix(spelled, prefix)
	})
}

// Qualify puts a name or pattern into the personal namespace, unless it names a namespace itself.
func (n *Names) Qualify(name string) string {
	start := name[:min(len(name), len(n.personal))]
	switch {
	case strings.EqualFold(name, Inbox):
		return Inbox
	case n.hasForeignPrefix(name):
		return name
	case strings.EqualFold(start, n.personal):
		return n.personal + name[len(n.personal):]
	}
	return n.personal + name
}

// Path returns the levels of a name, without the prefix of the personal namespace.
func (n *Names) Path(name string) []string {
	return strings.Split(strings.TrimPrefix(name, n.personal), n.Delimiter)
}

// Join returns the name for a path below a parent, which may be empty.
func (n *Names) Join(parent string, path []string) string {
	var levels []string
	if parent != "" {
		levels = append(levels, parent)
	}
	for _, level := range path {
		levels = append(levels, strings.ReplaceAll(level, n.Delimiter, "_"))
	}
	return strings.Join(levels, n.Delimiter)
}

// IsWithin reports whether a name is that of a mailbox or of one below it.
func (n *Names) IsWithin(name, parent string) bool {
	return name == parent || strings.HasPrefix(name, parent+n.Delimiter)
}

// Resolve returns the server's name for a mailbox that a user has named.
func (s *Session) Resolve(name string) (string, error) {
	if strings.EqualFold(name, Inbox) {
		return Inbox, nil
	}
	names, err := s.Names()
	if err != nil {
		return "", err
	}
	qualified := names.Qualify(name)
	if qualified == name {
		return name, nil
	}
	exists, err := s.Exists(name) // Shared mailboxes may have no prefix.
	if exists {
		return name, nil
	}
	return qualified, err
}

// Match returns, in order, the mailboxes that a pattern means: the user's own, unless it names another namespace.
func (s *Session) Match(pattern string) ([]string, error) {
	names, err := s.Names()
	if err != nil {
		return nil, err
	}
	asTyped, err := s.List(pattern)
	if err != nil || names.hasForeignPrefix(pattern) {
		return asTyped, err
	}
	matches := slices.Clone(asTyped)
	if qualified := names.Qualify(pattern); qualified != pattern {
		more, err := s.List(qualified)
		if err != nil {
			return nil, err
		}
		matches = append(matches, more...)
	}
	matches = slices.DeleteFunc(matches, func(name string) bool { return !names.IsPersonal(name) })

	// Where shared mailboxes have no prefix, a whole first level names them.
	firstLevel, _, hasLevels := strings.Cut(pattern, names.Delimiter)
	if len(matches) == 0 && hasLevels && !strings.ContainsAny(firstLevel, "*%") {
		return asTyped, nil
	}
	slices.Sort(matches)
	return slices.Compact(matches), nil
}

// List returns, in order, the mailboxes of any namespace that match a pattern and can hold messages.
func (s *Session) List(pattern string) ([]string, error) {
	entries, err := s.list(pattern)
	var names []string
	for _, entry := range entries {
		if !slices.Contains(entry.Attrs, imap.MailboxAttrNoSelect) && !slices.Contains(entry.Attrs, imap.MailboxAttrNonExistent) {
			names = append(names, entry.Mailbox)
		}
	}
	slices.Sort(names)
	return names, err
}

func (s *Session) list(pattern string) ([]*imap.ListData, error) {
	entries, err := ask(s, func() ([]*imap.ListData, error) { return s.client.List("", pattern, nil).Collect() })
	if err != nil {
		return nil, fmt.Errorf("list the mailboxes: %w", err)
	}
	return entries, nil
}

// Exists reports whether there is a mailbox of that name which can hold messages.
func (s *Session) Exists(name string) (bool, error) {
	if name == Inbox {
		return true, nil
	}
	_, err := s.Status(name)
	if IsTemporary(err) {
		return false, err
	}
	return err == nil, nil
}

// Status returns the number of messages in a mailbox, and its next UID.
func (s *Session) Status(name string) (*imap.StatusData, error) {
	options := &imap.StatusOptions{NumMessages: true, UIDNext: true}
	return ask(s, func() (*imap.StatusData, error) { return s.client.Status(name, options).Wait() })
}

// Ensure creates a mailbox unless it exists. Mail programs show a new one only if it is subscribed.
func (s *Session) Ensure(name string, subscribe bool) error {
	if exists, err := s.Exists(name); exists || err != nil {
		return err
	}
	if err := s.do(func() error { return s.client.Create(name, nil).Wait() }); err != nil {
		if exists, _ := s.Exists(name); !exists { // Another shard may have been quicker.
			return fmt.Errorf("create %s: %w", name, err)
		}
	}
	if subscribe {
		_ = s.do(func() error { return s.client.Subscribe(name).Wait() }) // The mailbox works without it.
	}
	return nil
}
