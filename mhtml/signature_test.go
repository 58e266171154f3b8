package mhtml_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"os/exec"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
)

func TestSMIMEStaysIntact(t *testing.T) {
	program, folder := Program(t, "openssl"), t.TempDir()
	openssl := func(input string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stdin = folder, strings.NewReader(input)
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("openssl %v: %v", args, err)
		}
		return string(out)
	}
	openssl("", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", "-keyout", "key", "-out", "cert")
	inner := Multipart("related", At("", "text/html", "<img src=a>"), Image("a", 1))
	signed := openssl(inner, "smime", "-sign", "-signer", "cert", "-inkey", "key")
	encrypted := openssl(inner, "smime", "-encrypt", "-aes256", "cert")

	out, err := parse(t, Multipart("mixed", At("", "text/html", "<a href=x>"), signed, encrypted), nil).Rewrite(mhtml.ToCID)
	Must(t, err)
	if out.Rewritten != 1 || out.Sealed != 1 {
		t.Errorf("%d links rewritten, %d sealed", out.Rewritten, out.Sealed)
	}
	parts := parse(t, out.Bytes(), nil).Top().Children
	if got := openssl(string(parts[1].Raw()), "smime", "-verify", "-CAfile", "cert"); got != inner {
		t.Errorf("the signed content is %q", got)
	}
	if got := openssl(string(parts[2].Raw()), "smime", "-decrypt", "-inkey", "key"); got != inner {
		t.Errorf("the encrypted content is %q", got)
	}
}

func TestInlinePGPStaysIntact(t *testing.T) {
	message := At("", "text/html", "-----BEGIN PGP SIGNED MESSAGE-----\r\n\r\n<a href=x>\r\n-----BEGIN PGP SIGNATURE-----\r\n")
	if out := rewritten(t, message, mhtml.ToCID); string(out) != message {
		t.Errorf("got %s", out)
	}
}

func TestDKIMIsReportedExactlyWhenBroken(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	Must(t, err)
	lookup := &dkim.VerifyOptions{LookupTXT: func(string) ([]string, error) {
		return []string{"v=DKIM1; k=ed25519; p=" + base64.StdEncoding.EncodeToString(public)}, nil
	}}
	for html, breaks := range map[string]bool{"<a href=x>\r\n": true, "<a href=http://h/>\r\n": false} {
		var signed bytes.Buffer
		Must(t, dkim.Sign(&signed, strings.NewReader(At("", "text/html", html, "From: news@example.org")), &dkim.SignOptions{Domain: "example.org", Selector: "s", Signer: private}))
		out, err := parse(t, signed.Bytes(), nil).Rewrite(mhtml.ToCID)
		Must(t, err)
		results, err := dkim.VerifyWithOptions(bytes.NewReader(out.Bytes()), lookup)
		Must(t, err)
		if broken, reported := results[0].Err != nil, len(out.BrokenDKIM) == 1; broken != breaks || reported != breaks {
			t.Errorf("%q: broken %v, reported %v", html, broken, reported)
		}
	}
}
