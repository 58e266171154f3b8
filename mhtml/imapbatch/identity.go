package imapbatch

import (
	"bytes"
	"encoding/hex"

	"github.com/zeebo/xxh3"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
)

func spell(sum xxh3.Uint128) string {
	raw := sum.Bytes()
	return hex.EncodeToString(raw[:])
}

// sumOf identifies a message's exact bytes.
func sumOf(data []byte) string { return spell(xxh3.Hash128(data)) }

// identityOf hashes what no rewrite changes, so that a copy is known whatever options made it.
func identityOf(data []byte) string {
	msg, err := mhtml.Parse(data, nil)
	if err != nil {
		return sumOf(data)
	}
	documents, err := msg.Documents()
	if err != nil {
		return sumOf(data)
	}
	var digest xxh3.Hasher
	add := func(text []byte) { _, _ = digest.Write(text) } // A hash takes any write.
	top, _ := header.Read(msg.Top().Raw(), 0, len(data), func([]byte) bool { return false })
	for _, f := range top.Fields {
		if name := bytes.ToLower(top.Name(f)); !bytes.HasPrefix(name, []byte("content-")) {
			add(append(name, top.Folded(f)...))
		}
	}
	for _, p := range msg.Parts() {
		add([]byte(p.MediaType + p.Header("Content-Location")))
		if len(documents) == 0 || documents[0].Part != p {
			if p.IsLeaf() {
				add(p.RawBody())
			}
			continue
		}
		d, copied := documents[0], 0
		for _, ref := range d.Refs {
			add(d.Text[copied:max(copied, ref.Whole.Start)])
			copied = max(copied, ref.Whole.End)
		}
		add(d.Text[copied:])
		documents = documents[1:]
	}
	return spell(digest.Sum128())
}
