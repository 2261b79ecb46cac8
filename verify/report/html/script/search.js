// Finds switches and hosts by name, GUID or LID.

const mostListed = 8;
const byName = new Intl.Collator('en', {numeric: true});
let searchTexts = null;

// The points that match, best first: exact matches, then names that start with the query.
function search(query) {
  const text = query.trim().toLowerCase();
  if (text === '') return [];
  searchTexts ??= allPoints.map(point => {
    const node = nodeOfPoint(point);
    return [pointName(point), nodes.description[node]].map(name => name.toLowerCase());
  });
  const words = text.split(/\s+/);
  const lid = Number(text.replace(/^lid\s*/, ''));
  const digits = text.replace(/^(0x|[shr]-)/, '').replaceAll(':', '');
  const guid = /^[0-9a-f]{6,16}$/.test(digits) ? digits : null;
  const rank = point => {
    const names = searchTexts[point];
    const guids = guid === null ? [] : [guidOf(point), nodes.guid[nodeOfPoint(point)]];
    if (names.includes(text) || guids.some(own => own === guid.padStart(16, '0'))) return 0;
    if (lid > 0 && lidsOf(point).includes(lid)) return 1;
    if (names[0].startsWith(text)) return 2;
    if (words.every(word => names.some(name => name.includes(word)))) return 3;
    return guids.some(own => own.includes(guid)) ? 4 : null;
  };
  return allPoints.map(point => ({point, rank: rank(point)}))
      .filter(match => match.rank !== null)
      .sort(
          (a, b) =>
              a.rank - b.rank || byName.compare(searchTexts[a.point][0], searchTexts[b.point][0]))
      .map(match => match.point);
}

function whereIs(point) {
  return isSwitch(point) ? 'switch' : `on ${portName(ports.peer[points.port[point]])}`;
}

// A field with a list of matches under it. Calls `onChoose(point)`, and `onMatches(points)` as the
// query changes.
function searchBox(placeholder, onChoose, onMatches = () => {}) {
  const input = html('input', {type: 'search', placeholder, 'aria-label': placeholder});
  const list = html('div', {class: 'matches', role: 'listbox'});
  let matches = [];
  let current = 0;
  const choose = point => {
    list.replaceChildren();
    onChoose(point);
  };
  const option = (point, i) => html(
      'div', {role: 'option', 'aria-selected': i === current, onclick: () => choose(point)},
      html('span', {class: 'id'}, pointName(point)),
      html('span', {class: 'dim'}, `${whereIs(point)} · LID ${points.lid[point] || 'none'}`));
  const showMatches = () => {
    list.replaceChildren(...matches.slice(0, mostListed).map(option));
    const more = matches.length - mostListed;
    if (more > 0) list.append(html('p', {class: 'dim'}, `and ${grouped(more)} more`));
    if (matches.length === 0 && input.value.trim() !== '') {
      list.append(html('p', {class: 'dim'}, 'No switch or host has that name, GUID or LID.'));
    }
  };
  input.addEventListener('input', () => {
    [matches, current] = [search(input.value), 0];
    showMatches();
    onMatches(matches);
  });
  input.addEventListener('keydown', event => {
    if (matches.length === 0) return;
    if (event.key === 'Enter') choose(matches[current]);
    const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (!step) return;
    event.preventDefault();
    current = clamp(current + step, 0, Math.min(matches.length, mostListed) - 1);
    showMatches();
  });
  input.addEventListener('blur', () => list.replaceChildren());
  // Without this, the field would lose the focus, and the list close, before the click.
  list.addEventListener('mousedown', event => event.preventDefault());
  return html('div', {class: 'search'}, input, list);
}
