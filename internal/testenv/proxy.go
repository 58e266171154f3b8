package testenv

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/semaphore"
)

// Relay copies one direction of a proxied connection. When it returns, that direction is closed.
type Relay func(to io.Writer, from io.Reader, toServer bool)

// NewProxy starts a proxy on loopback in front of a server, and returns its address.
func NewProxy(tb testing.TB, server string, relay Relay) string {
	listener := listenOnLoopback(tb)
	tb.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy(client.(*net.TCPConn), server, relay)
		}
	}()
	return listener.Addr().String()
}

func proxy(client *net.TCPConn, address string, relay Relay) {
	defer client.Close()                    //nolint:errcheck // A proxy has nobody to tell.
	server, err := net.Dial("tcp", address) //nolint:noctx // It outlives no test by more than a moment.
	if err != nil {
		return
	}
	defer server.Close() //nolint:errcheck // As above.
	var both sync.WaitGroup
	both.Go(func() {
		relay(server, client, true)
		_ = server.(*net.TCPConn).CloseWrite()
	})
	relay(client, server, false)
	_ = client.CloseWrite()
	both.Wait()
}

// Delay returns a relay that adds half a round trip in each direction, with up to 4 MiB under way.
func Delay(roundTrip time.Duration) Relay {
	type packet struct {
		data []byte
		due  time.Time
	}
	return func(to io.Writer, from io.Reader, _ bool) {
		wire := make(chan packet, 4096)
		room := semaphore.NewWeighted(4 << 20)
		go func() {
			defer close(wire)
			buffer := make([]byte, 256<<10)
			for {
				n, err := from.Read(buffer)
				if err != nil || room.Acquire(context.Background(), int64(n)) != nil {
					return
				}
				wire <- packet{bytes.Clone(buffer[:n]), time.Now().Add(roundTrip / 2)}
			}
		}()
		for p := range wire {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The rest is drained even so.
			room.Release(int64(len(p.data)))
		}
	}
}
