"use strict";
// What the page's scripts share. Users' text only ever becomes a text node.
function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// The numbers of report/packing.py.
function unpacked(text) {
  return text.split(",").map(parseFloat);
}
