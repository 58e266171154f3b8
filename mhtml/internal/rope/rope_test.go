package rope_test

import (
	"errors"
	"io"
	"testing"

	"github.com/relink/relink/mhtml/internal/rope"
)

func TestPiecesAreWrittenInOrder(t *testing.T) {
	inner := rope.Join(rope.Text("b"), rope.Bytes([]byte("c")))
	outer := rope.Join(rope.Text("a"), rope.Of(inner), rope.Text(""), inner.AsPiece())
	got, err := rope.Flatten(outer, 0)
	if string(got) != "abcbc" || outer.Size() != 5 || err != nil {
		t.Errorf("got %q of size %d, %v", got, outer.Size(), err)
	}
	if inner.HoldsSource() || !outer.HoldsSource() {
		t.Error("only the outer rope holds a source")
	}
}

func TestEmptyRopesThatMultiplyTakeNoTime(t *testing.T) {
	r := &rope.Rope{}
	for range 100 {
		r = rope.Join(rope.Of(r), rope.Of(r))
	}
	if n, err := r.WriteTo(io.Discard); n != 0 || err != nil {
		t.Errorf("wrote %d bytes, %v", n, err)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	_, err := rope.Join(rope.Text("a"), rope.Text("b")).WriteTo(writer)
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
