// What browser_test.cc does to a report, which is loaded unchanged in a frame.

let page;
const all = selector => [...page.querySelectorAll(selector)];
const one = selector => page.querySelector(selector) ?? fail(`the page has no ${selector}`);
const panelText = () => one('.panel').textContent;
const box = element => element.getBoundingClientRect();

function fail(message) {
  throw new Error(message);
}

function expectIn(text, part) {
  if (!text.includes(part)) fail(`"${part}" is not in "${text.slice(0, 400)}"`);
}

async function load(withScripts) {
  const frame = document.createElement('iframe');
  frame.style = 'width: 1280px; height: 900px';
  if (!withScripts) frame.sandbox = 'allow-same-origin';
  frame.src = 'report.html';
  document.body.replaceChildren(frame);
  await new Promise(resolve => frame.onload = resolve);
  page = frame.contentDocument;
}

// Waits without a timer, as the browser's virtual clock would run ahead of the page's work.
async function untilPanelHas(text) {
  for (let turn = 0; turn < 100000 && !panelText().includes(text); ++turn) {
    const {port1, port2} = new MessageChannel();
    await new Promise(resolve => (port1.onmessage = resolve, port2.postMessage(0)));
  }
  expectIn(panelText(), text);
}

function searchFor(text, field = one('.tools input[type=search]')) {
  field.value = text;
  field.dispatchEvent(new Event('input'));
  field.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}));
}

function pointAt(element, Event, type, more = {}) {
  const {x, y, width, height} = box(element);
  element.dispatchEvent(
      new Event(type, {clientX: x + width / 2, clientY: y + height / 2, bubbles: true, ...more}));
}

function switchCalled(name) {
  return all('.switches rect').find(rect => rect.textContent === name) ?? fail(`no ${name}`);
}

// Gives the names on show, and fails if two overlap or one leaves the drawing.
function labels() {
  const frame = box(one('svg.fabric'));
  const shown = all('svg.fabric text').filter(text => box(text).width > 0);
  const boxes = shown.map(box);
  boxes.forEach((a, i) => {
    if (a.left < frame.left || a.right > frame.right || a.top < frame.top ||
        a.bottom > frame.bottom) {
      fail(`${shown[i].textContent} is cut off`);
    }
    const other = boxes.findIndex(
        (b, j) =>
            j < i && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
    if (other >= 0) fail(`${shown[i].textContent} overlaps ${shown[other].textContent}`);
  });
  return shown.map(text => text.textContent);
}

function expectOnScreenAndRinged(name) {
  const {x, y, width, height} = box(switchCalled(name));
  const [across, down] = [x + width / 2, y + height / 2];
  const holds = area =>
      area.left < across && across < area.right && area.top < down && down < area.bottom;
  if (!holds(box(one('svg.fabric'))) || down < 0 || down > 900) fail(`${name} is off the screen`);
  if (!all('.chosen circle').map(box).some(holds)) fail(`${name} has no ring`);
  if (!labels().includes(name)) fail(`${name} is not named`);
}

function zoomInAllTheWay(name) {
  one('[title="Show the whole fabric"]').click();
  const before = box(switchCalled(name)).width;
  for (let step = 0; step < 7; ++step) {
    pointAt(switchCalled(name), WheelEvent, 'wheel', {deltaY: -240});
    labels();
  }
  if (box(switchCalled(name)).width <= before) fail('the wheel does not zoom');
}

const scenarios = {
  async largeTree() {
    await load(true);
    labels();
    searchFor('h11000');
    expectIn(panelText(), 'H11000');
    expectIn(panelText(), 'on L1_611 port 3');
    expectOnScreenAndRinged('L1_611');

    searchFor('H0', one('.panel input[type=search]'));
    await untilPanelHas('It arrives over 6 cables');
    expectOnScreenAndRinged('L1_0');

    all('#findings li').find(item => item.textContent.startsWith('fault at L1_3')).click();
    expectOnScreenAndRinged('L1_3');
    expectIn(panelText(), 'L1_3 port 20');

    pointAt(switchCalled('L1_3'), MouseEvent, 'click');
    await untilPanelHas('LIDs');
    for (const text of ['fault at L1_3', 'H54 port 1', '11,646']) expectIn(panelText(), text);

    searchFor(panelText().match(/GUID (0x\w+)/)[1].toUpperCase());
    expectIn(one('.panel h3').textContent, 'L1_3');

    const colour = () => page.defaultView.getComputedStyle(switchCalled('L3_0')).fill;
    const plain = colour();
    one('#show-load').click();
    if (colour() === plain) fail('the heat map does not colour the switches');
    zoomInAllTheWay('L1_288');
    one('svg.fabric').dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowDown'}));
    expectIn(labels().join(' '), 'H5184');
  },

  async routeOfAFinding() {
    await load(true);
    all('#findings li')[0].click();
    all('.panel button').find(button => button.textContent === 'Show its route').click();
    await untilPanelHas('L1_0 has no entry for LID');
    expectIn(panelText(), 'too large for this page');
  },

  async longNames() {
    for (const withScripts of [false, true]) {
      await load(withScripts);
      if (withScripts === (page.querySelector('.panel') === null)) fail('scripts were not as set');
      const switches = labels().filter(name => name.includes('-IB'));
      if (new Set(switches).size !== 41) fail(`only ${switches} are named`);
      expectIn(one('#findings').innerText, 'is on the wrong rail');
    }
    searchFor('dgx-017');
    expectIn(labels().join(' '), 'dgx-017');
    zoomInAllTheWay('ROW-1-RACK-IBLEAF-9');
  },

  async hostileText() {
    await load(true);
    searchFor('onerror');
    expectIn(panelText(), '<img src=x onerror=alert(1)><script>alert(2)</script>');
    all('#findings li')[0].click();
    expectIn(panelText(), '</title></svg></pre></script>');
    if (all('img').length > 0 || all('script').length !== 2) fail('text became elements');
    for (const part of ['title', 'header', '#findings', '#figures', '#provenance']) {
      expectIn(one(part).textContent, '<script>alert(2)</script>');
    }
  },
};

scenarios[location.hash.slice(1)]()
    .then(() => 'done', error => error.stack)
    .then(outcome => document.body.textContent = `outcome: ${outcome}`);
