// Text reaches the page only through element and inert, never as markup.

const byId = (id) => document.getElementById(id);

// inert replaces what could steer the display, such as bidirectional overrides.
const inert = (text) => text.replace(/[^\P{C}\n\t]|[\p{Zl}\p{Zp}]/gu, "\uFFFD");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  for (const child of children) node.append(typeof child === "string" ? inert(child) : child);
  return node;
}

const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const seconds = (at) => `${at.toFixed(3)}s`;

// firstWhere is the lowest index below length from which a test holds, or else length.
function firstWhere(length, holds) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
