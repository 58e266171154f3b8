package history

import (
	"strings"
	"sync"
)

// vocabulary is what mail clients and senders write around quotes, in lower case.
type vocabulary struct {
	fields map[string]field // by label, without spaces
	// verbs mean "wrote". verbPhrases do too, but are several words or in a script without spaces.
	verbs       map[string]bool
	verbPhrases []string
	// openings come before the date in an attribution.
	openings map[string]bool

	separators, forwardMarks       map[string]bool
	replyPrefixes, forwardPrefixes map[string]bool

	// A sender points to answers within the history by one of the answers near one of
	// the places, unless one of yours precedes it, or by one of the pointers alone.
	answers, yours   map[string]bool
	places, pointers []string
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{
		fields:          map[string]field{},
		verbs:           setOf(verbs),
		verbPhrases:     listOf(verbPhrases),
		openings:        setOf(openings),
		separators:      setOf(separators),
		forwardMarks:    setOf(forwardMarks),
		replyPrefixes:   setOf(replyPrefixes),
		forwardPrefixes: setOf(forwardPrefixes),
		answers:         setOf(answers),
		yours:           setOf(yours),
		places:          listOf(places),
		pointers:        listOf(pointers),
	}
	lists := map[field]string{
		from: fromLabels, date: dateLabels, to: toLabels, subject: subjectLabels, otherField: otherLabels, transportField: transportLabels,
	}
	for f, labels := range lists {
		for _, label := range listOf(labels) {
			v.fields[strings.ReplaceAll(label, " ", "")] = f
		}
	}
	return v
})

// listOf splits one of the lists below at its commas.
func listOf(list string) []string {
	entries := strings.Split(list, ",")
	for i := range entries {
		entries[i] = strings.TrimSpace(entries[i])
	}
	return entries
}

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for _, entry := range listOf(list) {
		set[entry] = true
	}
	return set
}

// Each list has the languages of Western and Northern Europe first, then those of
// Central and Eastern Europe, then the others.
const (
	fromLabels = `from, von, de, da, van, från, fra, frá, lähettäjä, expéditeur, mittente, remitente, absender, afzender,
		od, nadawca, feladó, de la, saatja, no, nuo, šalje, от, от кого, отправитель, від, від кого, ад, од, από,
		kimden, gönderen, מאת, من, از, dari, daripada, từ, จาก, प्रेषक, 发件人, 寄件者, 寄件人, 發件人, 差出人, 送信者, 送信元, 보낸 사람, 보낸이`

	dateLabels = `date, sent, sent on, date sent, datum, gesendet, gesendet am, envoyé, envoyé le, fecha, enviado, enviado el, enviada, enviada em,
		enviado em, enviadas, enviados, enviat, data, inviato, verzonden, verstuurd, skickat, sendt, dato, lähetetty, päiväys, päivämäärä, dagsetning,
		wysłano, wysłane, odesláno, odoslané, dátum, elküldve, küldve, trimis, dată, saadetud, kuupäev, nosūtīts, išsiųsta, poslano, poslato,
		отправлено, дата, надіслано, відправлено, изпратено, послато, στάλθηκε, απεστάλη, ημερομηνία,
		gönderildi, gönderilen, tarih, gönderme tarihi, נשלח, תאריך, تاريخ الإرسال, تم الإرسال, التاريخ, تاریخ, dikirim, terkirim, tanggal, đã gửi, ngày, ส่ง, วันที่,
		भेजा गया, दिनांक, 发送时间, 日期, 时间, 发送日期, 寄件日期, 傳送時間, 已傳送, 送信日時, 日付, 日時, 보낸 날짜, 날짜`

	toLabels = `to, an, à, a, para, per a, aan, till, til, vastaanottaja, pour, destinataire, empfänger,
		do, adresat, komu, címzett, către, adressaat, kam, prima, za, кому, до, προς,
		kime, alıcı, אל, إلى, به, kepada, đến, tới, ถึง, प्रति, 收件人, 收件者, 宛先, 받는 사람, 받는이`

	subjectLabels = `subject, subj, betreff, objet, sujet, asunto, assunto, assumpte, oggetto, onderwerp, ämne, emne, aihe, efni,
		temat, předmět, predmet, tárgy, subiect, teema, tēma, tema, zadeva, тема, относно, наслов, θέμα,
		konu, נושא, الموضوع, موضوع, subjek, perihal, chủ đề, tiêu đề, เรื่อง, ชื่อเรื่อง, विषय, 主题, 主旨, 主題, 件名, 제목`

	otherLabels = `cc, bcc, reply-to, reply to, importance, priority, attachments, organization, message-id, sent by, newsgroups, x-mailer,
		kopie, antwort an, wichtigkeit, priorität, copie, copie à, cci, répondre à, cco, responder a, kopia, kopi, kopio,
		dw, másolat, másolatot kap, копия, копія, важность, κοιν., bilgi, עותק, نسخة, 抄送, 副本, 참조`

	transportLabels = `received, return-path, delivered-to, mime-version, content-type, dkim-signature`

	verbs = `wrote, writes, said, says, quoting, quoth, schrieb, schrieben, schreibt, zitat, écrit, écrivait, escribió, escribiu, escreveu, escrit, escriure, scritto,
		schreef, geschreven, citeren, skrev, skreiv, skriver, kirjoitti, skrifaði, skribis, geskryf, ysgrifennodd,
		napisał, napisała, pisze, napsal, napsala, píše, napísal, napísala, írta, scris, kirjutas, rakstīja, rašė, napisao, napisala, napisal, piše,
		написал, написала, писал, писала, пишет, пише, написав, напісаў, написа, написао, έγραψε,
		yazdı, yazmış, כתב, כתבה, כתבו, كتب, كتبت, نوشت, menulis, sumulat, isinulat, viết, लिखा`

	verbPhrases = `excerpts from, 's message of, มีข้อความว่า, เขียนว่า, 写道, 寫道, 书写, のメール, のメッセージ, 書きました, 작성, 쓴 글`

	openings = `on, at, in, am, le, el, em, no, il, op, den, på, þann, dne, dňa, dnia, w, dana, în, la, pe, в, на, у, στις, την, בתאריך, ביום, في, در,
		pada, vào, noong, เมื่อ, ใน, 在, 于, 於`

	separators = `original message, original message follows, original, original mail, original email, reply message, replied message, previous message, original appointment,
		ursprüngliche nachricht, original-nachricht, originalnachricht, original nachricht, ursprüngliche mitteilung, ursprüngliche mail, antwort nachricht,
		message d'origine, message d’origine, message original, mail original, e-mail d'origine, courriel original, mensaje original, missatge original,
		mensagem original, messaggio originale, oorspronkelijk bericht, origineel bericht, ursprungligt meddelande, originalmeddelande,
		oprindelig meddelelse, oprindelig besked, opprinnelig melding, original melding, alkuperäinen viesti, upprunaleg skilaboð,
		wiadomość oryginalna, oryginalna wiadomość, původní zpráva, původní e-mail, pôvodná správa, eredeti üzenet, mesaj original, mesajul original,
		algne sõnum, izvorna poruka, izvirno sporočilo, исходное сообщение, оригинальное сообщение, вихідне повідомлення, оригінальне повідомлення,
		оригинално съобщение, оригинално писмо, αρχικό μήνυμα,
		orijinal mesaj, orijinal ileti, özgün ileti, özgün i̇leti, הודעה מקורית, الرسالة الأصلية, پیام اصلی, pesan asli, thư gốc, tin nhắn gốc, ข้อความต้นฉบับ, ข้อความดั้งเดิม,
		原始邮件, 邮件原件, 回复的原邮件, 原始郵件, 原始訊息, 原始信息, 元のメッセージ, オリジナルメッセージ, 원본 메시지, 원본 메일, 원본 이메일`

	forwardMarks = `forwarded message, forwarded, forwarded mail, forwarded email, begin forwarded message, begin forwarded text, start of forwarded message, begin included message,
		weitergeleitete nachricht, anfang der weitergeleiteten nachricht, anfang der weitergeleiteten e-mail, anfang der weitergeleiteten e‑mail,
		message transféré, message réexpédié, mail transféré, début du message réexpédié, début du message transféré,
		mensaje reenviado, inicio del mensaje reenviado, missatge reenviat, mensagem encaminhada, mensagem reencaminhada,
		início da mensagem encaminhada, início da mensagem reencaminhada, messaggio inoltrato, inizio messaggio inoltrato, inizio del messaggio inoltrato,
		doorgestuurd bericht, begin doorgestuurd bericht, vidarebefordrat meddelande, vidarebefordrat mejl, vidarebefordrat brev,
		videresendt meddelelse, videresendt besked, start på videresendt besked, videresendt melding, välitetty viesti, välitetty viesti alkaa, edelleenlähetetty viesti,
		wiadomość przekazana dalej, przekazana wiadomość, treść przekazanej wiadomości, początek przekazywanej wiadomości, přeposlaná zpráva, začátek přeposílané zprávy,
		preposlaná správa, továbbított üzenet, továbbított levél kezdete, mesaj redirecționat, proslijeđena poruka,
		пересылаемое сообщение, пересланное сообщение, перенаправленное сообщение, начало переадресованного сообщения, переслане повідомлення, προωθημένο μήνυμα,
		yönlendirilmiş ileti, iletilen ileti, i̇letilen ileti, הודעה שהועברה, رسالة مُعاد توجيهها, pesan terusan, thư đã chuyển tiếp,
		转发的邮件, 转发邮件信息, 已转发邮件, 下面是被转发的邮件, 轉寄的郵件, 轉寄郵件, 開始轉寄郵件, 転送メッセージ, 転送されたメッセージ, 전달된 메시지, 전달된 메일`

	replyPrefixes = `re, aw, antw, antwort, r, rif, réf, res, sv, svar, vs, odp, vá, ats, отв, ответ, відп, απ, σχετ,
		ynt, השב, תשובה, رد, bls, 回复, 答复, 回覆, 答覆, 返信, 회신, 답장`

	// "VS" is missing: it marks a forward in Danish and Norwegian, but a reply in Finnish.
	forwardPrefixes = `fwd, fw, wg, wtr, tr, rv, reenviado, enc, i, doorst, vb, vl, fs, pd, továbbítás, пересл, πρθ,
		ilt, i̇lt, הועבר, إعادةتوجيه, trs, 转发, 轉寄, 轉發, 転送, 전달`

	answers = `answer, answers, answered, reply, replies, replied, response, responses, responded, comment, comments, commented, feedback, remarks,
		antwort, antworten, kommentare, anmerkungen, réponse, réponses, commentaires, remarques, respuesta, respuestas, comentarios,
		resposta, respostas, comentários, risposta, risposte, commenti, antwoord, antwoorden, opmerkingen, svar, kommentarer, vastaukset,
		odpowiedzi, komentarze, odpovědi, ответы, комментарии, відповіді`

	yours = `your, deine, ihre, eure, ta, tes, votre, vos, tu, tus, su, sus, sua, suas, seus, tua, tue, tuoi, jouw, uw, ditt, dina, dine, ваши, твои`

	// A hyphen in a phrase is written as a space.
	places = `below, inline, in line, embedded, in the text, in red, in blue, in green, in yellow, in orange, in purple, in bold, in caps, highlighted,
		unten, im text, in rot, in blau, in grün, ci dessous, plus bas, dans le texte, en rouge, en bleu, en vert,
		abajo, entre líneas, en rojo, en azul, en verde, abaixo, em vermelho, em azul, sotto, nel testo, in rosso, in blu,
		hieronder, in de tekst, in het rood, in het blauw, nedan, nedenfor, i rött, i rødt, alla, punaisella,
		poniżej, w tekście, níže, v textu, ниже, в тексте, по тексту, красным, нижче`

	pointers = `see below, see inline, see in line, inline below, in line below, siehe unten, voir ci dessous, ver abajo, ver abaixo, vedi sotto,
		zie hieronder, se nedan, se nedenfor, см ниже, 回复如下, 答复如下, 回覆如下, 红色字体, 紅色字體, インライン, 赤字で`
)
