// Makes elements. Strings always become text nodes, so users' text can only ever be text.

// Keys of `attributes` that start with "on" are event handlers. Null children are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else {
      element.setAttribute(name, value);
    }
  }
  for (const child of children.flat(2)) {
    if (child !== null) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

const drawing = document.querySelector('svg.fabric');

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(drawing.namespaceURI, tag), attributes, children);
}

function linkButton(text, onclick) {
  return html('button', {type: 'button', class: 'link', onclick}, text);
}

function badge(status) {
  return html('span', {class: `badge ${status}`}, status);
}

function grouped(number) {
  return number.toLocaleString('en-US');
}

function count(number, noun, plural = noun + 's') {
  return `${grouped(number)} ${number === 1 ? noun : plural}`;
}
