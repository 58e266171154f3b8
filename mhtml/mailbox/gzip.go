package mailbox

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/unpack"
)

// gzipHoldsMbox reports whether a gzip file starts with an mbox that needs no other conversion.
func gzipHoldsMbox(source io.ReaderAt) bool {
	const enoughForTheHead = 128 << 10
	content, err := gzip.NewReader(io.NewSectionReader(source, 0, enoughForTheHead))
	if err != nil {
		return false
	}
	head, _ := io.ReadAll(io.LimitReader(content, headSize)) // Damage is reported when the file is read.
	return unpack.Detect(head) == unpack.MIME && startsMbox(head)
}

// readGzipMbox streams a compressed mbox, whose size is 0 if unknown. The mbox
// may be of any size, but no message may expand past the limit on output.
func (in *Input) readGzipMbox(f *file, source io.Reader, size int64, yield yieldFunc) bool {
	content, err := gzip.NewReader(source)
	if err != nil {
		return yield(f.failure(err))
	}
	limit := in.sizeLimit()
	if maxOutput := in.opts.Limits.WithDefaults(int(size)).MaxOutput; maxOutput < limit.Max {
		limit = &mhtml.LimitError{Limit: mhtml.OutputLimit, Max: maxOutput}
	}
	f.isGzipped = true
	f.isUnwrapped = true
	salvage := &untilDamage{reader: content}
	if !in.readStreamedMbox(f, newStream(salvage, limit), yield) {
		return false
	}
	if salvage.damage != nil {
		return yield(f.failure(fileError{fmt.Errorf("the gzip file is damaged, and was read up to there: %w", salvage.damage)}))
	}
	return true
}

// untilDamage ends at its reader's first error, so that what came before is still used.
type untilDamage struct {
	reader io.Reader
	damage error
}

func (r *untilDamage) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.damage = err
		return n, io.EOF
	}
	return n, err
}
