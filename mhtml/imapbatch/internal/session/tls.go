package session

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/relink/relink/internal/ascii"
)

var errNoTLS = errors.New("the server does not offer STARTTLS, and only a loopback host may go without it; try imaps://")

// secure sets up TLS below go-imap, which shares the connection with an appendWriter.
// It returns the connection, and the stream of responses from the greeting on.
func secure(ctx context.Context, raw net.Conn, config Config) (net.Conn, io.Reader, error) {
	host, _, _ := net.SplitHostPort(config.Address) // Dialling has reported a bad address.
	tlsConfig := &tls.Config{MinVersion: tls.VersionTLS12}
	if config.TLS != nil {
		tlsConfig = config.TLS.Clone()
	}
	tlsConfig.ServerName = cmp.Or(tlsConfig.ServerName, host)
	conn := tls.Client(raw, tlsConfig)
	if config.ImplicitTLS {
		return conn, conn, conn.HandshakeContext(ctx)
	}

	agreed, err := askForTLS(raw)
	if err != nil {
		return nil, nil, err
	}
	// What the server said before TLS is not to be trusted, so go-imap gets a greeting with no capabilities.
	greeting := strings.NewReader("* OK ready\r\n")
	switch {
	case agreed:
		return conn, io.MultiReader(greeting, conn), conn.HandshakeContext(ctx)
	case isLoopback(host, raw.RemoteAddr()):
		return raw, io.MultiReader(greeting, raw), nil
	}
	return nil, nil, errNoTLS
}

// askForTLS is RFC 9051 section 6.2.1.
func askForTLS(conn net.Conn) (agreed bool, err error) {
	lines := bufio.NewScanner(io.LimitReader(conn, 64<<10))
	if !lines.Scan() {
		return false, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
	}
	if text, ok := byeText(lines.Bytes()); ok {
		return false, byeError(text)
	}
	if !ascii.HasPrefixFold(lines.Bytes(), "* ok") {
		return false, fmt.Errorf("unexpected greeting %.80q", lines.Text())
	}
	if _, err := io.WriteString(conn, "tls STARTTLS\r\n"); err != nil {
		return false, err
	}
	for lines.Scan() {
		if text, ok := byeText(lines.Bytes()); ok {
			return false, byeError(text)
		}
		if ascii.HasPrefixFold(lines.Bytes(), "tls ") {
			return ascii.HasPrefixFold(lines.Bytes(), "tls ok"), nil
		}
	}
	return false, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

func isLoopback(host string, remote net.Addr) bool {
	tcp, ok := remote.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback() && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
