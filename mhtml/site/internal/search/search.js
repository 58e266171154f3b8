// Answers the query in the page's address from the index files beside this script.
'use strict';

const pageLength = 30;
const maxWordLength = 24;
const shortestPrefix = 3;
const fieldMarks = { '': '', 'from:': '@', 'subject:': '#' };
const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]/u;

// words splits and folds text as words.go does, except that it drops the lone
// character that ends a run of pairs: in a message that run may go on.
function words(text) {
  const plain = text.normalize('NFKD').replaceAll('ß', 'ss').replace(/[\p{Mn}\p{Cf}]/gu, '');
  const lower = plain.toLowerCase().replaceAll('ς', 'σ');
  const found = [];
  for (const run of lower.match(/[\p{L}\p{N}\p{Mc}]+/gu) ?? []) {
    const pieces = run.split(new RegExp(`(${unspaced.source}+)`, 'u')).filter(piece => piece);
    for (const piece of pieces) {
      const letters = [...piece];
      if (unspaced.test(piece) && letters.length > 1) {
        found.push(...letters.slice(1).map((letter, i) => letters[i] + letter));
      } else {
        found.push(piece);
      }
    }
  }
  return found;
}

// terms returns what a message must hold to match a query.
function terms(query) {
  const found = [];
  for (const [, field = '', text] of query.matchAll(/(?:(from:|subject:)\s*)?("[^"]*"|\S+)/gi)) {
    for (const word of words(text)) {
      const isPrefix = word.length >= shortestPrefix || unspaced.test(word);
      const letters = [...fieldMarks[field.toLowerCase()], ...word];
      found.push({ text: letters.slice(0, maxWordLength).join(''), isPrefix });
    }
  }
  return found;
}

function hasPhrase(query) {
  return [...query.matchAll(/"([^"]*)"/g)].some(([, quoted]) => /\S\s+\S/.test(quoted));
}

function matches(word, term) {
  return term.isPrefix ? word.startsWith(term.text) : word === term.text;
}

// isAfter compares by code point, as the index is sorted. The operator > compares UTF-16 units.
function isAfter(a, b) {
  for (let i = 0; i < a.length && i < b.length; i++) {
    if (a[i] !== b[i]) return a.codePointAt(i) > b.codePointAt(i);
  }
  return a.length > b.length;
}

const loaded = new Map();

function load(name) {
  if (!loaded.has(name)) {
    loaded.set(name, new Promise((resolve, reject) => {
      const script = document.createElement('script');
      script.src = `search/${name}.js`;
      script.onload = () => resolve(script.data);
      script.onerror = () => reject(new Error(`The file search/${name}.js could not be read.`));
      document.head.append(script);
    }));
  }
  return loaded.get(name);
}

// filesFor names the files that can hold a term.
function filesFor(term, catalog) {
  const names = [];
  catalog.segments.forEach((firstWords, segment) => {
    firstWords.forEach((first, file) => {
      const next = firstWords[file + 1];
      const endsBefore = next !== undefined && !isAfter(next, term.text);
      const startsAfter = isAfter(first, term.text) && !matches(first, term);
      if (!endsBefore && !startsAfter) names.push(`words-${segment}-${file}`);
    });
  });
  return names;
}

// markMessages reads the numbers that appendMessages in index.go writes.
function markMessages(steps, marks) {
  const lastDigits = '0'.charCodeAt(0);
  const otherDigits = '_'.charCodeAt(0);
  let message = -1;
  let shift = 0;
  for (let i = 0; i < steps.length; i++) {
    const code = steps.charCodeAt(i);
    if (code >= otherDigits) {
      message += (code - otherDigits) << shift;
      shift += 5;
    } else {
      message += (code - lastDigits) << shift;
      shift = 0;
      marks[message] = 1;
    }
  }
}

// messagesWith returns a mark for each message that holds a term.
async function messagesWith(term, catalog) {
  const marks = new Uint8Array(catalog.ranks.length);
  for (const file of await Promise.all(filesFor(term, catalog).map(load))) {
    const fields = file.split(' ');
    for (let i = 0; i + 1 < fields.length; i += 2) {
      if (matches(fields[i], term)) markMessages(fields[i + 1], marks);
    }
  }
  return marks;
}

async function rowAt(rank, catalog) {
  const rows = await load(`rows-${Math.floor(rank / catalog.rowsPerFile)}`);
  return rows[rank % catalog.rowsPerFile];
}

const element = id => document.getElementById(id);
const counted = count => `${count.toLocaleString('en')} ${count === 1 ? 'result' : 'results'}`;

async function showResults(ranks, catalog) {
  const list = element('results');
  const more = element('more');
  async function extendTo(length) {
    more.onclick = null;
    const next = ranks.slice(list.children.length, length);
    const rows = await Promise.all(next.map(rank => rowAt(rank, catalog)));
    list.insertAdjacentHTML('beforeend', rows.join(''));
    history.replaceState(length, ''); // Going back to this page shows as many again.
    more.hidden = length >= ranks.length;
    more.onclick = () => extendTo(length + pageLength).then(() => list.children[length].querySelector('a').focus(), fail);
  }
  await extendTo(history.state ?? pageLength);
}

async function search() {
  const parameters = new URLSearchParams(location.search);
  const query = parameters.get('q') ?? '';
  const wanted = terms(query);
  element('query').value = query;
  if (wanted.length === 0) {
    element('query').focus();
    return;
  }
  document.title = `${query} – ${document.title}`;
  element('help').hidden = true;
  element('status').textContent = 'Searching…';

  const catalog = await load('catalog');
  const marks = await Promise.all(wanted.map(term => messagesWith(term, catalog)));
  const all = Int32Array.from(catalog.ranks.filter((_, message) => marks.every(mark => mark[message]))).sort();
  const ranks = parameters.has('apart') ? all : all.filter(rank => rank < catalog.firstApart);
  await showResults([...ranks], catalog);

  const quoted = `“${query.replaceAll('"', '')}”`;
  element('status').textContent = ranks.length > 0 ? `${counted(ranks.length)} for ${quoted}` : `Nothing matches ${quoted}.`;
  if (ranks.length > 0 && hasPhrase(query)) element('status').append('. Quotes make no phrase: the words may stand apart.');
  element('help').hidden = ranks.length > 0;
  if (all.length > ranks.length) {
    parameters.set('apart', '1');
    element('apart').search = parameters.toString();
    element('apart').textContent = `Show ${counted(all.length - ranks.length)} from Spam and Trash too`;
    element('apart').hidden = false;
  }
}

function fail(error) {
  element('status').textContent = `The search failed. ${error.message}`;
}

search().catch(fail);
