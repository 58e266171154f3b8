package unpack

import (
	"bytes"
	"cmp"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/internal/mimetree/header"
	"github.com/relink/relink/rewrite"
)

func withDefaults(opts *mhtml.Options, size int) mhtml.Options {
	var out mhtml.Options
	if opts != nil {
		out = *opts
	}
	out.MaxSize = cmp.Or(out.MaxSize, mhtml.DefaultMaxSize)
	out.MaxDepth = cmp.Or(out.MaxDepth, mhtml.DefaultMaxDepth)
	out.MaxParts = cmp.Or(out.MaxParts, mhtml.DefaultMaxParts)
	out.MaxHeader = cmp.Or(out.MaxHeader, mhtml.DefaultMaxHeader)
	out.MaxOutput = cmp.Or(out.MaxOutput, rewrite.DefaultMaxOutput(size))
	return out
}

func contentOf(p *mhtml.Part) ([]byte, error) { return p.Body(), nil }

func bytesOf(msg *mhtml.Message) ([]byte, error) { return msg.Top().Raw(), nil }

// relabel says UTF-8 on each part whose text was converted with the file.
func relabel(msg *mhtml.Message, text []byte) ([]byte, error) {
	relabelled := map[*mhtml.Part]*mhtml.Draft{}
	for _, p := range msg.Parts() {
		if isMislabelled(p) {
			relabelled[p] = refill(p, p.Body())
			relabelled[p].Header.SetContentType(p.MediaType, parameter("charset", "utf-8"))
		}
	}
	if len(relabelled) == 0 {
		return text, nil
	}
	view, err := substitute(msg, relabelled, nil)
	if err != nil {
		return nil, err
	}
	return bytesOf(view)
}

// refill returns a part with the same fields about its content, and a new body.
func refill(p *mhtml.Part, content []byte) *mhtml.Draft {
	d := &mhtml.Draft{Body: content}
	for _, f := range readTransportHeader(p.Raw()) {
		if bytes.HasPrefix([]byte(f.name), []byte("content-")) {
			d.Header.AddRaw(f.appendTo(nil))
		}
	}
	d.Header.Set("Content-Transfer-Encoding", "base64")
	return d
}

// substitute returns a message in which some parts are replaced.
func substitute(msg *mhtml.Message, drafts map[*mhtml.Part]*mhtml.Draft, _ []mhtml.DefectKind) (*mhtml.Message, error) {
	if len(drafts) == 0 {
		return msg, nil
	}
	var out []byte
	rest := msg.Top().Raw()
	for _, p := range msg.Parts() {
		d, replaced := drafts[p]
		if !replaced {
			continue
		}
		before, after, _ := bytes.Cut(rest, p.Raw())
		out = append(out, before...)
		rest = after
		if d == nil {
			d = mhtml.NewText("text/plain", "")
		}
		if p.Parent == nil || p.Parent.IsMessage() {
			for _, f := range readTransportHeader(p.Raw()) {
				if nameEnd, _ := header.SplitField(f.text); nameEnd > 0 && !f.describesOldBody() {
					out = f.appendTo(out)
				}
			}
		}
		entity, err := d.Bytes()
		if err != nil {
			return nil, err
		}
		out = append(out, entity...)
	}
	options := msg.Options()
	return mhtml.Parse(append(out, rest...), &options)
}
