// Makes an element. Children that are strings become text, so nothing of a user's is ever markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function paint(element, hue) {
  element.style.setProperty("--hue", hue);
  return element;
}

// Gives `parent` exactly these children. Those already in order stay put, and so keep the focus.
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
