package content_test

import (
	"strings"
	"testing"

	. "github.com/relink/relink/internal/testenv"
	"github.com/relink/relink/mhtml"
	"github.com/relink/relink/mhtml/content"
)

// attributions follow the patterns of many clients and languages. They are model-written, not captured.
var attributions = []string{
	"On Tue, Jan 5, 2027 at 9:14 AM Ann Lee <ann@example.org> wrote:",
	"On Tue, Jan 5, 2027 at 9:14 AM, Ann Lee from the Garden Society <\nann@example.org> wrote:",
	"On Tue, Jan 5, 2027 at 9:14 AM, Ann Lee from the Garden Society\n<ann@example.org>\nwrote:",
	"On 05/01/2027 09:14, Ann Lee wrote:",
	"On Tuesday, January 5, 2027, Ann Lee <ann@example.org> wrote:",
	"On Tuesday, January 5th, 2027 at 09:14, Ann <ann@example.org> wrote:",
	"On 5-Jan-27, at 9:14 AM, Ann Lee wrote:",
	"--- On Tue, 1/5/27, Ann Lee <ann@example.org> wrote:",
	"---- On Tue, 05 Jan 2027 09:14:00 +0100 Ann Lee <ann@example.org> wrote ----",
	"---- Ann Lee wrote ----",
	"At 09:14 AM 1/5/2027, you wrote:",
	"In a message dated 1/5/2027 9:14:00 A.M. Eastern Standard Time, ann@example.org writes:",
	"2027-01-05 9:14 GMT+01:00 Ann Lee <ann@example.org>:",
	"Am 05.01.2027 um 09:14 schrieb Ann Lee:",
	"Am Di., 5. Jan. 2027 um 09:14 Uhr schrieb Ann Lee <\nann@example.org>:",
	"Ann Lee <ann@example.org> hat am 05.01.2027 09:14 CET geschrieben:",
	"Le mar. 5 janv. 2027 à 09:14, Ann Lee <ann@example.org> a écrit\u00a0:",
	"El mar, 5 ene 2027 a las 9:14, Ann Lee (<ann@example.org>) escribió:",
	"Em ter., 5 de jan. de 2027 às 09:14, Ann Lee escreveu:",
	"Il giorno mar 5 gen 2027 alle ore 09:14 Ann Lee <ann@example.org> ha scritto:",
	"Op 5 jan. 2027 om 09:14 heeft Ann Lee <ann@example.org> het volgende geschreven:",
	"Den tis 5 jan. 2027 kl 09:14 skrev Ann Lee <ann@example.org>:",
	"tir. 5. jan. 2027 kl. 09.14 skrev Ann Lee <ann@example.org>:",
	"ti 5. tammik. 2027 klo 9.14 Ann Lee (ann@example.org) kirjoitti:",
	"W dniu 05.01.2027 o 09:14, Ann Lee pisze:",
	"wt., 5 sty 2027 o 09:14 Ann Lee <ann@example.org> napisał(a):",
	"Dne 05. 01. 27 v 9:14 Ann Lee napsal(a):",
	"Ann Lee <ann@example.org> ezt írta (időpont: 2027. jan. 5., K, 9:14):",
	"вт, 5 янв. 2027 г. в 09:14, Ann Lee <ann@example.org>:",
	"05.01.2027 9:14, Ann Lee пишет:",
	"Вторник, 5 января 2027, 9:14 +03:00 от Ann Lee <ann@example.org>:",
	"Στις Τρί 5 Ιαν 2027 στις 9:14 π.μ., ο/η Ann Lee <ann@example.org> έγραψε:",
	"Ann Lee <ann@example.org>, 5 Oca 2027 Sal, 09:14 tarihinde şunu yazdı:",
	"\u202bבתאריך יום ג׳, 5 בינו׳ 2027 ב-9:14 מאת \u202aAnn Lee\u202c\u200f <\u202aann@example.org\u202c\u200f>:\u202c",
	"في الثلاثاء، ٥ يناير ٢٠٢٧ ٩:١٤ ص، كتب Ann Lee <ann@example.org>:",
	"Vào Th 3, 5 thg 1, 2027 vào lúc 09:14 Ann Lee <ann@example.org> đã viết:",
	"Pada tanggal Sel, 5 Jan 2027 pukul 09.14 Ann Lee <ann@example.org> menulis:",
	"Ann Lee <ann@example.org> 于2027年1月5日周二 09:14写道：",
	"在 2027年1月5日，上午9:14，Ann Lee 写道：",
	"2027年1月5日(火) 9:14 Ann Lee <ann@example.org>:",
	"2027/01/05 9:14、Ann Lee <ann@example.org>のメール:",
	"2027년 1월 5일 (화) 오전 9:14, Ann Lee <ann@example.org>님이 작성:",
	"Ar Maw, 5 Ion 2027 am 09:14 Ann Lee <ann@example.org> a language that is not known:",
	"-----Original Message-----",
	"-------- Ursprüngliche Nachricht --------",
	"------------------ 原始邮件 ------------------",
	"##- Please type your reply above this line -##",
	"-----Original Message-----\nFrom: Ann Lee\nSent: Tuesday, January 05, 2027 9:14 AM\nTo: Bob\nSubject: Rakes",
	"________________________________\nFrom: Ann Lee <ann@example.org>\nSent: 05 January 2027 09:14\nTo: Bob <bob@example.org>;\nCy <cy@example.org>\nSubject: Rakes",
	"From: garden@example.org [mailto:garden@example.org] On\nBehalf Of Ann Lee\nSent: Tuesday\nTo: Bob\nSubject: Rakes",
	"From: Ann Lee Sent: Tuesday, January 5, 2027 9:14 AM To: Bob Subject: Rakes",
	"*From:* Ann Lee [mailto:ann@example.org]\n*Sent:* Tuesday\n*To:* Bob\n*Subject:* Rakes",
	"Date: Tue, 5 Jan 2027 09:14:00 +0100\nSubject: Rakes\nFrom: ann@example.org\nTo: bob@example.org",
	"From: ann@example.org\nDate: 2027-01-05 09:14",
	"From:\nAnn Lee/Garden/Example\nTo:\nBob\nDate:\n05/01/2027 09:14\nSubject: Rakes",
	"Von: Ann Lee\nGesendet: Dienstag, 5. Januar 2027 09:14\nAn: Bob\nBetreff: Harken",
	"De\u00a0: Ann Lee\nEnvoyé\u00a0: mardi 5 janvier 2027 09:14\nÀ\u00a0: Bob\nObjet\u00a0: Râteaux",
	"От: Ann Lee\nОтправлено: \u200eвторник\u200e, \u200e5\u200e \u200eянваря\u200e \u200e2027\nКому: bob@example.org",
	"发件人： Ann Lee\n发送时间： 2027-01-05 09:14\n收件人： Bob\n主题： 耙子",
	"差出人: Ann Lee\n送信日時: 2027年1月5日 9:14\n宛先: Bob\n件名: 熊手",
	"보낸 사람: Ann Lee\n보낸 날짜: 2027년 1월 5일\n받는 사람: Bob\n제목: 갈퀴",
	"________________________________\nOddi wrth: Ann <ann@example.org>\nAnfonwyd: 5 Ionawr 2027 09:14\nAt: Bob\nPwnc: Cribiniau",
}

// weakAttributions count only above a marked quote.
var weakAttributions = []string{
	"Ann Lee wrote:",
	"Ann Lee <ann@example.org> writes:",
	"Quoting Ann Lee <ann@example.org>:",
	"Zitat von Ann Lee <ann@example.org>:",
	"2027-01-05 9:14 GMT+01:00 Ann Lee",
	"2027/1/5 Ann Lee <ann@example.org>",
	"* Ann Lee <ann@example.org> [2027-01-05 09:14]:",
	"Excerpts from Ann Lee's message of 2027-01-05 09:14:00 +0100:",
	"5 Jan 2027, 09:14 by ann@example.org:",
}

func asHTML(text string) string {
	return strings.NewReplacer("<", "&lt;", ">", "&gt;", "\n", "<br>").Replace(text)
}

func TestAttributions(t *testing.T) {
	check := func(message, want string) {
		t.Helper()
		prose := proseOf(t, message)
		if words(prose.Reply()) != want || prose.Snippet() != want {
			t.Errorf("the reply is %q and the snippet %q, not %q, in\n%s", prose.Reply(), prose.Snippet(), want, message)
		}
	}
	for _, line := range append(weakAttributions, attributions...) {
		check(plain("Yes, gladly\n\n"+line+"\n> OLD\n>\n> OLD\n"), "Yes, gladly")
		check(plain("Yes, gladly\n"+line+"\n\n> OLD\n"), "Yes, gladly")
		check(plain(line+"\n> OLD\n\nYes\n\n> OLD\nNo\n"), "Yes No")
		check(html("<p>Yes</p><div>"+asHTML(line)+"</div><blockquote>OLD</blockquote>Bob"), "Yes Bob")
		check(html(`Yes<blockquote type="cite"><div>`+asHTML(line)+"</div>OLD</blockquote>"), "Yes")
	}
	for _, line := range attributions {
		check(plain("Yes\n\n"+line+"\n\nOLD\n\nOLD\n"), "Yes")
		check(html("<div>Yes<br><br>"+asHTML(line)+"<br><br>OLD</div>", "Subject: Re: Rakes"), "Yes")
	}
}

func TestReply(t *testing.T) {
	const outlook = "From: Ann <ann@example.org>\nSent: 5 January 2027 09:14\nTo: Bob\nSubject: Rakes\n\nOLD"
	for name, c := range map[string]struct{ message, want string }{
		"signature below": {plain("Yes\n\nAnn wrote:\n> OLD\n\n-- \nBob"), "Yes -- Bob"},
		"greeting below the attribution": {
			plain("On 5 Jan 2027 09:14, Ann wrote:\n\nHello Ann,\n\n> OLD\n\nYes"), "Hello Ann, Yes",
		},
		"older quotes in unmarked history": {
			plain("Yes\n\nOn 5 Jan 2027 09:14, Ann wrote:\n\nOLD\n\nOn 4 Jan 2027 09:14, Bob wrote:\n> OLD\n\nOLD"), "Yes",
		},
		"personal marks":    {plain("On 5 Jan 2027 09:14, Ann wrote:\n |OLD\n |OLD\nYes\n |OLD\nNo"), "Yes No"},
		"any punctuation":   {plain("On 5 Jan 2027 09:14, Ann wrote:\n--]OLD\n--]OLD\n\nYes"), "Yes"},
		"initials as marks": {plain("Ann writes:\n\n  Ann> OLD\n\nYes"), "Yes"},
		"indented marks":    {plain("Ann writes:\n > OLD\n\nYes"), "Yes"},
		"marks in HTML":     {html("Yes<br><br>&gt; Subject: Rakes<br>&gt; From: ann@example.org<br>&gt;<br>&gt; OLD"), "Yes"},
		"GroupWise":         {plain("Yes\n\n>>> Ann <ann@example.org> 1/5/2027 9:14 AM >>>\nOLD"), "Yes"},
		"flowed":            {Part("text/plain; format=flowed", "Yes \r\nplease\r\n> OLD \r\n> OLD\r\nNo"), "Yes please No"},
		"run into a sentence": {
			plain("Yes. On Tue, Jan 5, 2027 at 9:14 AM Ann <a@example.org> wrote:\n> OLD"),
			"Yes. On Tue, Jan 5, 2027 at 9:14 AM Ann <a@example.org> wrote:",
		},
		"a date above the attribution": {plain("See you on 12.03.2027\nAnn wrote:\n> OLD"), "See you on 12.03.2027"},
		"own words above a quote":      {plain("As you wrote:\n> OLD\nNo"), "As you wrote: No"},
		"Gmail with answers between": {
			html(`<div class="gmail_quote"><div class="gmail_attr">On 5 Jan 2027 Ann wrote:</div><blockquote class="gmail_quote">OLD</blockquote>` +
				`<div>Yes</div><blockquote class="gmail_quote">OLD</blockquote><div>No</div></div>`), "Yes No",
		},
		"an answer in Thunderbird's prefix": {
			html(`<div class="moz-cite-prefix">Yes</div><div class="moz-cite-prefix">On 5/1/27 09:14, Ann wrote:</div><blockquote type="cite">OLD</blockquote>`), "Yes",
		},
		"Outlook on the web in any language": {
			html(`<div>Yes</div><hr><div id="divRplyFwdMsg"><b>Aa:</b> Ann<br><b>Bb:</b> today<br><b>Cc:</b> Bob</div><div>OLD</div>`), "Yes",
		},
		"a header table": {
			html("<p>Yes<table><tr><td>From:<td>Ann<tr><td>To:<td>Bob<tr><td>Date:<td>today<tr><td>Subject:<td>Rakes</table>OLD"), "Yes",
		},
		"a reply that is not marked as one": {plain("Yes\n\n"+outlook, "Subject: Rakes"), "Yes"},
		"a reply to a forward":              {plain("Yes\n\n"+outlook, "Subject: [garden] Re: Fwd: Rakes"), "Yes"},
		"a last blockquote in a reply":      {html("Yes<blockquote>OLD</blockquote>", "Subject: AW: Rakes"), "Yes"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, words(proseOf(t, c.message).Reply()), c.want) })
	}
}

func TestAnswersInUnmarkedHistory(t *testing.T) {
	const (
		fromBob = "From: Bob <bob@example.org>\nSent: 5 January 2027 09:14\nTo: Ann\nSubject: RE: Rakes"
		older   = "From: Ann <ann@example.org>\nSent: 4 January 2027 09:14\nTo: Bob\nSubject: Rakes\n\nOLD, see below\n[Ann] OLD"
	)
	for _, c := range []struct {
		opening, answer string
		stays           bool
	}{
		{"My answers are below", "Five", true},
		{"Comments in-line", "Five", true},
		{"Below are my replies", "Five", true},
		{"I have answered your questions in red", "Five", true},
		{"See below", "Five", true},
		{"Meine Antworten stehen unten", "Five", true},
		{"Mes réponses ci-dessous", "Five", true},
		{"各问题回复如下", "Five", true},
		{"Hello", "[Ann] Five", true},
		{"Hello", "Or six? [Ann Lee] Five", true},
		{"Hello", "[Lee, Ann] Five", true},
		{"Hello", "[AL] Five", true},
		{"Hello", "[A.M.L.] Five", true},
		{"Hello", "Five", false},
		{"Hello", "[Bob] Five", false},
		{"Hello", "> I think that [Ann] has five", false},
		{"Hello", "[1] [] [mailto:ann@lee] [Ann and Bob] Five", false},
		{"Thanks for your comments below", "Five", false},
		{"My answer is five, and it is said to freeze at ten below", "Five", false},
		{"The comments in redwood are fine", "Five", false},
	} {
		quoted := fromBob + "\n\nHow many?\n" + c.answer
		want := c.opening
		if c.stays {
			want += " " + words(quoted)
		}
		body := c.opening + "\n\n" + quoted + "\n\n" + older
		for _, entity := range []string{plain(body), html(asHTML(body))} {
			prose := proseOf(t, "From: \"Lee, Ann Mary (Sales)\" <ann@example.org>\r\nSubject: RE: Rakes\r\n"+entity)
			expect(t, words(prose.Reply()), want)
			expect(t, prose.Snippet(), c.opening)
		}
	}
}

func TestNothingIsCutFrom(t *testing.T) {
	const fields = "From: Ann <ann@example.org>\nDate: 5 January 2027 09:14\nTo: Bob\nSubject: Rakes\n\nText"
	for name, message := range map[string]string{
		"a forward":             plain("See\n\n---------- Forwarded message ---------\n" + fields + "\n\nAnn wrote:\n> More"),
		"a forward in German":   plain("See\n\n-------- Weitergeleitete Nachricht --------\n" + fields),
		"Outlook's forward":     plain("See\n\n"+fields, "Subject: FW: Rakes"),
		"a forward by its tag":  plain("See\n\n"+fields, "Subject: [External] WG: Harken", "References: <1@example.org>"),
		"Apple's forward":       html(`See<blockquote type="cite">Begin forwarded message:<br>` + asHTML(fields) + "</blockquote>"),
		"an attached reply":     Multipart("mixed", plain("See"), Part("message/rfc822", plain("Yes\n\nAnn wrote:\n> Text"))),
		"a testimonial":         html("<p>Our customers say:<blockquote>Fine rakes</blockquote>", "Subject: News"),
		"an indent":             html(`Steps<blockquote style="margin:0 0 0 40px;border:none">Rake</blockquote>`, "Subject: Re: Rakes"),
		"a shell prompt":        plain("Run\n\n> make\n\nand wait", "Subject: Building"),
		"a comparison":          html("Growth<br>&gt;50% this year"),
		"an escaped From":       plain("Hello\n\n>From here on it is easy"),
		"a timetable":           plain("Your trip\n\nFrom: Paris\nTo: London\nDate: 5 January 2027 09:14\n\nEnjoy"),
		"a web form":            plain("New message\n\nFrom: ann@example.org\nDate: 5 January 2027\nSubject: Rakes\n\nText", "Subject: Contact form"),
		"a pasted article":      plain("See\n\n"+fields, "Subject: Worth reading"),
		"a pasted source":       plain("This one:\n\nReceived: by a\n"+fields+"\n\nWhy?", "Subject: Re: Spam"),
		"fields at the top":     plain(fields),
		"a comment notice":      plain("News\n\nOn 5 January 2027 Ann wrote:\n\nText", "Subject: New comment"),
		"a sentence with dates": plain("Yes\n\nOn 5 January 2027 at 09:14 we need the following:\n\nRakes", "Subject: Re: Rakes"),
		"a table in bars":       plain("The prices:\n| rake | 5 |\n| hoe | 7 |", "Subject: Re: Rakes"),
		"a web page":            html("Post<p>On 5 Jan 2027 09:14, Ann wrote:<blockquote>Text</blockquote>", "Content-Location: http://example.org/"),
	} {
		t.Run(name, func(t *testing.T) {
			prose := proseOf(t, message)
			expect(t, prose.Reply(), prose.Text())
		})
	}
}

func TestHTMLHistory(t *testing.T) {
	const fields = "From: Ann<br>To: Bob<br>Subject: Rakes"
	// In each, the spans stand between braces.
	for _, want := range []string{
		`<p>Yes</p>`,
		`<body><p>Yes</p>{<div class="gmail_quote"><div>Ann wrote:</div><blockquote>OLD</blockquote></div>}<br></body>`,
		`<div>Yes<br>{Ann wrote:<br><blockquote>OLD</blockquote>}No{<blockquote><p>OLD</blockquote>}</div>`,
		`<div><p>Yes</p>{<div><hr><p>` + fields + `</div><p>OLD}</div>{<p>OLD}`,
		`<table><tr><td>Yes<tr><td>{` + fields + `}<tr><td>{OLD}</table>`,
		`<p>Grüße</p>{<blockquote type="cite"><img alt="OLD"></blockquote>}`,
		"<pre wrap>Yes\nAnn wrote:\n&gt; OLD</pre>",
	} {
		source := strings.NewReplacer("{", "", "}", "").Replace(want)
		m := parse(t, html(source))
		spans, err := content.Of(m).HTMLHistory(m.Top(), nil)
		Must(t, err)
		got := ""
		copied := 0
		for _, span := range spans {
			got += source[copied:span.Start] + "{" + source[span.Start:span.End] + "}"
			copied = span.End
		}
		expect(t, got+source[copied:], want)
	}
}

func TestTextHistory(t *testing.T) {
	m := parse(t, plain("Yes\n\nAnn wrote:\n> OLD\n>\n>> OLD\n\nNo\n> OLD\n"))
	lines, err := content.Lines(m.Top())
	Must(t, err)
	got := content.Of(m).TextHistory(m.Top(), lines)
	if len(got) != 2 || got[0] != (content.LineRange{Start: 2, End: 6}) || got[1] != (content.LineRange{Start: 8, End: 9}) {
		t.Errorf("the history is %v", got)
	}
}

func FuzzProse(f *testing.F) {
	f.Add(`<a href="javascript:a">b</a><img src="javascript:c"><img alt=d srcset="vbscript:e 2x">`)
	f.Add("See below\n\nFrom: a@b\nTo: c\nSubject: d\n\n[A.B.] e")
	f.Add(`<style>.a{display:none}</style><table><tr><th colspan=2>a<tr><td><b><p>x</b><td><ol><li><a href=x>y</table>`)
	f.Add("Yes<hr>From: a@b<br>To: c<br>Subject: d<blockquote type=cite>Ann wrote:<br>&gt; x")
	f.Add(`<p style="mso-list:l0 level2"><span style="mso-list:Ignore">1.</span>x<pre>` + "\ta\n\n b")
	f.Add("On 5 Jan 2027, Ann wrote:\n |x\n>> y www.example.org\n-- \n")
	f.Fuzz(func(t *testing.T, body string) {
		for _, mediaType := range []string{"text/html", "application/xhtml+xml", "text/plain", "text/enriched", "text/calendar"} {
			m, err := mhtml.Parse([]byte(Part(mediaType+"; charset=utf-8", body)), nil)
			Must(t, err)
			c := content.Of(m)
			prose, err := c.Prose(nil)
			if err != nil {
				continue // Past a limit.
			}
			markdown, err := c.Export(content.Markdown, nil)
			Must(t, err)
			for _, text := range []string{prose.Text(), prose.Reply(), prose.Snippet(), string(markdown.Text)} {
				checkPrintable(t, text)
			}
			checkMarkdownIsInert(t, markdown.Text)
			checkSpansInOrder(t, c)
		}
	})
}

func checkSpansInOrder(t *testing.T, c *content.Content) {
	t.Helper()
	spans, err := c.HTMLHistory(c.Message().Top(), nil)
	Must(t, err)
	end := 0
	for _, span := range spans {
		if span.Start < end || span.End <= span.Start {
			t.Fatalf("the spans are %v", spans)
		}
		end = span.End
	}
}
