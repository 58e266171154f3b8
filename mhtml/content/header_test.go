package content_test

import (
	"fmt"
	"mime"
	"net/mail"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml/content"
)

func TestParseAddresses(t *testing.T) {
	for value, want := range map[string]string{
		`a@x, Bob <b@x>`:                           `|a@x Bob|b@x`,
		`"Müller, Hans" <h@x>`:                     `Müller, Hans|h@x`,
		`=?utf-8?q?M=C3=BCller=2C_Hans?= <h@x>`:    `Müller, Hans|h@x`,
		`"=?utf-8?q?J=C3=B6rg?=" <j@x>`:            `Jörg|j@x`,
		`=?utf-8?q?a?= =?utf-8?q?b?= c <d@x>`:      `ab c|d@x`,
		`=?utf-8?q?Boss_=3Cb=40x=3E=2C?= <e@x>`:    `Boss <b@x>,|e@x`,
		`=?utf-8?q?Boss_<b@x>,?= <e@x>`:            `Boss <b@x>,|e@x`,
		`=?utf-8?q?Boss_=3Cb=40x=3E?=`:             `Boss <b@x>|`,
		`=?utf-8?q?a=0D=0ABcc:_b=E2=80=AE?= <e@x>`: `a Bcc: b|e@x`,
		`b@x <e@x>`:                           `b@x|e@x`,
		`"a \"b\" <c@x>" <d@x>`:               `a "b" <c@x>|d@x`,
		`"a b"@x, c @ x, d@[IPv6:::1]`:        `|"a b"@x |c@x |d@[IPv6:::1]`,
		`a@x (Ann (A), B), Bob (Sales) <b@x>`: `Ann (A), B|a@x Bob (Sales)|b@x`,
		`<@relay,@other:a@x>`:                 `|a@x`,
		`Team: a@x, b@x;, c@x`:                `Team:|a@x Team:|b@x |c@x`,
		`undisclosed-recipients:;`:            ``,
		`Doe, John <j@x>, root`:               `Doe, John|j@x |root`,
		`a@x; b@x c@x,, <d@x><e@x>`:           `|a@x |b@x |c@x |d@x |e@x`,
		`"Ann <a@x>, Bob <b@x`:                `Ann|a@x Bob|b@x`,
		`Ann <a@x, Bob <<b@x>>, mailto:c@x`:   `Ann|a@x Bob|b@x |c@x`,
		`Mail Delivery System <>`:             `Mail Delivery System|`,
		`Re: your order <a@x>`:                `Re: your order|a@x`,
	} {
		var got []string
		for _, a := range content.ParseAddresses(value) {
			if a.Group != "" {
				a.Group += ":"
			}
			got = append(got, a.Group+a.Name+"|"+a.Address)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is read as %q, not %s", value, got, want)
		}
	}
}

func TestNameNeverBecomesAddress(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "ü", " ", "<", ">", "b@x", ",", ";", ":", `"`, `\`, "(", ")", "."})
	rapid.Check(t, func(t *rapid.T) {
		var want content.Addresses
		var written []string
		for i := range rapid.IntRange(1, 4).Draw(t, "count") {
			name := words("ü" + strings.Join(rapid.SliceOf(pieces).Draw(t, "name"), ""))
			a := content.Address{Name: name, Address: fmt.Sprintf("%d@example.org", i)}
			want = append(want, a)
			forms := []string{
				(&mail.Address{Name: a.Name, Address: a.Address}).String(),
				mime.QEncoding.Encode("utf-8", a.Name) + " <" + a.Address + ">",
				a.String(),
			}
			written = append(written, rapid.SampledFrom(forms).Draw(t, "form"))
		}
		if got := content.ParseAddresses(strings.Join(written, ", ")); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q is read as %q", written, got)
		}
	})
}

func TestHeaderOf(t *testing.T) {
	top := parse(t, plain("a",
		"From: Ann <ann@example.org>", "To: a@example.org", "To: Team: b@example.org;", "Cc: undisclosed-recipients:;",
		"Subject: =?utf-8?q?a=0Ab?=", "Message-ID: bare@example.org",
		`In-Reply-To: Message from "Bob <b@example.org>" (of Monday) <1@example.org>`,
		"References: <0@example.org>,<1@exam\r\n ple.org>",
		"List-Id: =?utf-8?q?G=C3=A4rten?= <garden.example.org>", "List-Post: NO (read only)",
		"List-Unsubscribe: <https://example.org/u?a,b>, (or) <mailto:u@example.org>", "List-Unsubscribe-Post: List-Unsubscribe=One-Click",
	)).Top()
	want := content.Header{
		From:       content.Addresses{{Name: "Ann", Address: "ann@example.org"}},
		To:         content.Addresses{{Address: "a@example.org"}, {Address: "b@example.org", Group: "Team"}},
		Subject:    "a b",
		MessageID:  "bare@example.org",
		InReplyTo:  []string{"1@example.org"},
		References: []string{"0@example.org", "1@example.org"},
	}
	list := content.List{
		ID: "garden.example.org", Name: "Gärten", Unsubscribe: []string{"https://example.org/u?a,b", "mailto:u@example.org"}, OneClick: true,
	}
	if got := content.ListOf(top); !reflect.DeepEqual(got, list) {
		t.Errorf("got %+v", got)
	}
	if got := content.HeaderOf(top); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	expect(t, fmt.Sprint(content.MainFields(top)),
		"[{From Ann <ann@example.org>} {To a@example.org, Team: b@example.org;} {Cc undisclosed-recipients} {Subject a b}]")
}

func TestDate(t *testing.T) {
	for value, want := range map[string]string{
		"Tue, 05 Jan 2027 09:14:07 +0100 (CET)": "2027-01-05T09:14:07+01:00",
		"5 jan 27 9:14 EST":                     "2027-01-05T09:14:00-05:00",
		"Tuesday, 5 January 2027 09:14:07 GMT":  "2027-01-05T09:14:07Z",
		"Tue Jan  5 09:14:07 PST 2027":          "2027-01-05T09:14:07-08:00",
		"Tue, 5 Jan 2027 09:14:07 GMT+5:30":     "2027-01-05T09:14:07+05:30",
		"Tue, 5 Jan 2027 09:14:07 -800 PDT":     "2027-01-05T09:14:07-08:00",
		"Mar, 5 Jan 2027 09:14:07 +0100":        "2027-01-05T09:14:07+01:00",
		"January 5, 2027 9:14 PM":               "2027-01-05T21:14:00Z",
		"2027-01-05T09:14:07+02:00":             "2027-01-05T09:14:07+02:00",
		"Fri, 5 Jan 96 09:14:07 -0000":          "1996-01-05T09:14:07Z",
		"Tue, 32 Jan 2027 09:14:07 +0100":       "0001-01-01T00:00:00Z",
		"soon":                                  "0001-01-01T00:00:00Z",
	} {
		if got := content.HeaderOf(parse(t, plain("a", "Date: "+value)).Top()).Date.Format(time.RFC3339); got != want {
			t.Errorf("%s is read as %s", value, got)
		}
	}
}

func FuzzHeader(f *testing.F) {
	f.Add(`Team: "a \" b" <c@x> (d), =?utf-8?q?e?= f@x;`)
	f.Add("Tue, 05 Jan 2027 09:14:07 +0100 (CET)")
	f.Fuzz(func(t *testing.T, value string) {
		value = strings.NewReplacer("\r", "", "\n", "").Replace(value)
		top := parse(t, plain("a", "Subject: a", "To: "+value, "Date: "+value, "References: "+value, "List-Help: "+value)).Top()
		header := content.HeaderOf(top)
		checkPrintable(t, fmt.Sprint(header, content.ListOf(top), content.MainFields(top)))
		_, err := header.Date.MarshalJSON()
		Must(t, err)
	})
}

func TestReadCalendar(t *testing.T) {
	read := func(lines ...string) string {
		text := "BEGIN:VCALENDAR\r\nMETHOD:request\r\nBEGIN:VEVENT\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:VEVENT\r\n"
		calendar, err := content.ReadCalendar(parse(t, Part("text/calendar", text)).Top())
		Must(t, err)
		return fmt.Sprint(calendar.Method, " ", calendar.Events[0].Title, calendar.Events[0].Fields())
	}
	expect(t, read(
		`SUMMARY;LANGUAGE=en:Rakes\, ho`, " es", `LOCATION:Shed\nNorth`, "no colon",
		`DTSTART;TZID="(UTC+01:00) Berlin":20270105T100000`, "DURATION:PT1H30M", "RRULE:FREQ=WEEKLY",
		`ORGANIZER;CN="Lee, Ann":MAILTO:ann@example.org`, "ATTENDEE;CN=b@example.org:mailto:b@example.org",
		"BEGIN:VALARM", "SUMMARY:Alarm", "ATTENDEE:mailto:c@example.org", "END:VALARM",
	), `REQUEST Rakes, hoes[{When Tue, 5 Jan 2027, 10:00 to 11:30 ((UTC+01:00) Berlin), repeats weekly} {Where Shed North} `+
		`{Organizer "Lee, Ann" <ann@example.org>} {Attendees b@example.org}]`)
	expect(t, read("DTSTART;VALUE=DATE:20270105", "DTEND;VALUE=DATE:20270107", "STATUS:CANCELLED"),
		"REQUEST [{Status Cancelled} {When Tue, 5 Jan 2027 to Wed, 6 Jan 2027}]")
	expect(t, read("DTSTART:20270105T230000Z", "DTEND;TZID=Asia/Tokyo:20270106T200000", "RRULE:FREQ=DAILY;INTERVAL=2"),
		"REQUEST [{When Tue, 5 Jan 2027, 23:00 (UTC) to Wed, 6 Jan 2027, 20:00 (Asia/Tokyo), repeats}]")
}
