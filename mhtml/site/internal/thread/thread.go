// Package thread sorts messages into conversations by the REFERENCES algorithm
// of RFC 5256 section 3. The comments give that section's step numbers.
//
// Apart from sorting, its time is linear in the number of references, whatever they say.
package thread

import (
	"cmp"
	"hash/maphash"
	"slices"
)

// maxReferences bounds what is kept of one message. The first one and the nearest ones stay.
const maxReferences = 64

// Message is what threading needs of a message. It keeps hashes, and so takes little memory.
type Message struct {
	id         key
	references []key
	subject    key
	isReply    bool
	date       int64
}

// key is the hash of an id or a base subject, or 0 for none. Its seed is random, so no sender can make two collide.
type key uint64

var seed = maphash.MakeSeed()

func keyOf(text string) key {
	if text == "" {
		return 0
	}
	return key(maphash.String(seed, text))
}

// NewMessage takes a message's Message-ID, References, In-Reply-To, decoded subject and sent date.
func NewMessage(id string, references, inReplyTo []string, subject string, date int64) *Message {
	if len(references) == 0 && len(inReplyTo) > 0 {
		references = inReplyTo[:1]
	}
	if len(references) > maxReferences {
		references = slices.Concat(references[:1], references[len(references)-maxReferences+1:])
	}
	base, isReply := BaseSubject(subject)
	m := &Message{id: keyOf(id), subject: keyOf(base), isReply: isReply, date: date}
	m.references = make([]key, len(references))
	for i, reference := range references {
		m.references[i] = keyOf(reference)
	}
	return m
}

// Place is where a message stands in its thread.
type Place struct {
	// Index is that of the message in what [Sort] was given.
	Index int
	// Parent is the position in the thread of the message that this one answers, or -1.
	Parent int
	Depth  int
}

// node is a message, or a dummy that stands for one that is only referred to.
type node struct {
	message  *Message // nil for a dummy
	index    int
	parent   *node
	children []*node
	// upward leads toward the top of the node's tree, in fewer steps than parent.
	upward *node
}

func (n *node) isDummy() bool { return n.message == nil }

// Sort returns the threads by the date of their first message. In each, a message is followed by its answers.
func Sort(messages []*Message) [][]Place {
	roots := prune(link(messages))
	sortRoots(roots)
	roots = mergeBySubject(roots)
	sortRoots(roots)
	threads := make([][]Place, len(roots))
	for i, root := range roots {
		threads[i] = flatten(root)
	}
	return threads
}

// link is step 1. It returns a node for each message.
//
// The RFC lets a message's own last reference break a link that another message has
// made. Making those links first comes to the same, and no link is ever broken.
func link(messages []*Message) []*node {
	byID := make(map[key]*node, len(messages))
	nodes := make([]*node, len(messages))
	for i, m := range messages {
		nodes[i] = &node{message: m, index: i}
		if m.id != 0 && byID[m.id] == nil {
			byID[m.id] = nodes[i]
		}
	}
	find := func(id key) *node {
		if byID[id] == nil {
			byID[id] = &node{}
		}
		return byID[id]
	}
	for i, m := range messages {
		if len(m.references) > 0 {
			nodes[i].setParent(find(m.references[len(m.references)-1]))
		}
	}
	for i, m := range messages {
		for j := 1; j < len(m.references); j++ {
			child := find(m.references[j])
			if child.isDummy() || child.index < i {
				child.setParent(find(m.references[j-1]))
			}
		}
	}
	return nodes
}

// setParent makes a link, unless the node has a parent or the link would close a loop.
func (n *node) setParent(parent *node) {
	if n.parent == nil && parent.top() != n {
		n.parent = parent
		n.upward = parent
	}
}

// top returns the top of the node's tree, and halves the way there for the next call.
func (n *node) top() *node {
	for n.upward != nil {
		if n.upward.upward != nil {
			n.upward = n.upward.upward
		}
		n = n.upward
	}
	return n
}

// prune is steps 2 and 3. A dummy stays only at the top, and only above several messages.
func prune(nodes []*node) []*node {
	var roots []*node
	for _, n := range nodes {
		parent := n.prunedParent()
		if parent == nil {
			roots = append(roots, n)
			continue
		}
		if parent.isDummy() && parent.children == nil {
			roots = append(roots, parent)
		}
		parent.children = append(parent.children, n)
	}
	for i, root := range roots {
		if root.isDummy() && len(root.children) == 1 {
			roots[i] = root.children[0]
		}
	}
	return roots
}

// prunedParent returns the nearest message above the node, or else the dummy at the top.
// The dummies on the way then lead straight there.
func (n *node) prunedParent() *node {
	found := n.parent
	for found != nil && found.isDummy() && found.parent != nil {
		found = found.parent
	}
	for n.parent != found {
		next := n.parent
		n.parent = found
		n = next
	}
	return found
}

// first returns the node itself, or a dummy's first child.
func (n *node) first() *node {
	if n.isDummy() {
		return n.children[0]
	}
	return n
}

func byDate(a, b *node) int {
	a = a.first()
	b = b.first()
	return cmp.Or(cmp.Compare(a.message.date, b.message.date), cmp.Compare(a.index, b.index))
}

// sortRoots is step 4.
func sortRoots(roots []*node) {
	for _, root := range roots {
		if root.isDummy() {
			slices.SortFunc(root.children, byDate)
		}
	}
	slices.SortFunc(roots, byDate)
}

// mergeBySubject is step 5.
func mergeBySubject(roots []*node) []*node {
	bySubject := subjectTable(roots)
	var merged []*node
	for _, root := range roots {
		subject := root.first().message.subject
		other := bySubject[subject]
		switch {
		case other == nil || other == root:
			merged = append(merged, root)
		case other.isDummy() && root.isDummy():
			other.children = append(other.children, root.children...)
		case other.isDummy() || root.message.isReply && !other.message.isReply:
			other.children = append(other.children, root)
		default:
			// The other node is already among the merged ones, so it becomes the new dummy.
			moved := *other
			*other = node{children: []*node{&moved, root}}
		}
	}
	return merged
}

// subjectTable is step 5 (B): for each subject a dummy, or else the first message that is no reply, or else the first.
func subjectTable(roots []*node) map[key]*node {
	table := make(map[key]*node, len(roots))
	for _, root := range roots {
		subject := root.first().message.subject
		other := table[subject]
		switch {
		case subject == 0:
		case other == nil:
			table[subject] = root
		case other.isDummy():
		case root.isDummy() || other.message.isReply && !root.message.isReply:
			table[subject] = root
		}
	}
	return table
}

// flatten sorts siblings, which is step 6, and lists the tree. It does not recurse, as a thread may be of any depth.
func flatten(root *node) []Place {
	type visit struct {
		node          *node
		parent, depth int
	}
	var places []Place
	stack := []visit{{node: root, parent: -1}}
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !v.node.isDummy() {
			places = append(places, Place{Index: v.node.index, Parent: v.parent, Depth: v.depth})
			v.parent = len(places) - 1
			v.depth++
		}
		slices.SortFunc(v.node.children, byDate)
		for _, child := range slices.Backward(v.node.children) {
			stack = append(stack, visit{node: child, parent: v.parent, depth: v.depth})
		}
	}
	return places
}
