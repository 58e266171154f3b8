package imapbatch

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
)

// errNoTLS is not cured by trying again.
var errNoTLS = errors.New("the server does not offer STARTTLS, and only a loopback host may go without it; try imaps://")

// secure sets up TLS below go-imap, where an eagerConn can still see the
// commands. It returns the connection, and the stream of responses from the greeting on.
func secure(ctx context.Context, raw net.Conn, account *Account) (net.Conn, io.Reader, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if account.TLS != nil {
		config = account.TLS.Clone()
	}
	config.ServerName = cmp.Or(config.ServerName, account.host())
	greeting := ""
	if !account.ImplicitTLS {
		agreed, err := askForTLS(raw)
		// What the server said before TLS is not to be trusted, so the client is greeted anew.
		switch greeting = "* OK ready\r\n"; {
		case err != nil:
			return nil, nil, err
		case !agreed && !isLoopback(account.host(), raw.RemoteAddr()):
			return nil, nil, errNoTLS
		case !agreed:
			return raw, io.MultiReader(strings.NewReader(greeting), raw), nil
		}
	}
	conn := tls.Client(raw, config)
	return conn, io.MultiReader(strings.NewReader(greeting), conn), conn.HandshakeContext(ctx)
}

// askForTLS is RFC 9051 section 6.2.1.
func askForTLS(conn net.Conn) (agreed bool, err error) {
	lines := bufio.NewScanner(io.LimitReader(conn, 64<<10))
	if lines.Scan() && !strings.HasPrefix(strings.ToUpper(lines.Text()), "* OK") {
		return false, fmt.Errorf("unexpected greeting %.80q", lines.Text())
	}
	if _, err := io.WriteString(conn, "tls STARTTLS\r\n"); err != nil {
		return false, cmp.Or(lines.Err(), err)
	}
	for lines.Err() == nil && lines.Scan() {
		if status, ok := strings.CutPrefix(strings.ToUpper(lines.Text()), "TLS "); ok {
			return strings.HasPrefix(status, "OK"), nil
		}
	}
	return false, cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
}

func isLoopback(host string, remote net.Addr) bool {
	tcp, ok := remote.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback() && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
