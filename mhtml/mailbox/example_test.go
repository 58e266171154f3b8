package mailbox_test

import (
	"context"
	"fmt"
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/mailbox"
)

func ExampleRun() {
	in := mailbox.Open([]string{"../../testdata/archive.mbox"}, nil)
	work := mailbox.Rewrite(mhtml.Compose(mhtml.Unwrap, mhtml.ToCID), nil)
	// in.Mirror("fixed.mbox") and in.InPlace() are other sinks.
	summary, err := mailbox.Run(context.Background(), in.Messages(), work, mailbox.MirrorTo(io.Discard), nil)
	fmt.Printf("%+v %v\n", summary, err)
	// Output: {Messages:3 Changed:2 Rewritten:3 Dangling:1 Failed:0} <nil>
}
