package unpack

import (
	"bytes"
	"compress/gzip"
	"errors"

	"github.com/relink/relink/mhtml"
)

func (j *job) gunzip(data []byte) ([]byte, error) {
	const usualRatio = 3
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, notMailError("it is a damaged gzip file")
	}
	content, err := j.budget.ReadAll(nil, reader, usualRatio*int64(len(data)))
	if _, isLimit := errors.AsType[*mhtml.LimitError](err); isLimit {
		return nil, err
	}
	if err == nil {
		return content, nil
	}
	if len(content) == 0 {
		return nil, notMailError("it is a damaged gzip file")
	}
	j.note(DamagedGzip)
	return content, nil
}
