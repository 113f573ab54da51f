// Maps key presses to the names of actions in app.js.

const PLAIN_KEYS = {
  arrowdown: "selectNext", arrowup: "selectPrevious", arrowleft: "selectParent", arrowright: "selectChild",
  home: "selectFirst", end: "selectLast", pagedown: "scrollDown", pageup: "scrollUp", escape: "deselect",
  " ": "toggle", t: "labelTitle", p: "labelPost", j: "labelJunk", x: "togglePageType",
  u: "undo", r: "redo", s: "save", enter: "saveAndNext", n: "openNext", b: "openPrevious", g: "openNextBlog",
  m: "switchModel", d: "selectDifference", a: "acceptModel", c: "copySelector", "?": "showHelp",
};
const SHIFT_KEYS = { arrowdown: "extendDown", arrowup: "extendUp" };
const CONTROL_KEYS = { z: "undo", y: "redo", s: "save" };
const CONTROL_SHIFT_KEYS = { z: "redo" };

export function findAction(event) {
  const { target, shiftKey } = event;
  const isOtherScript = /^\p{L}$/u.test(event.key) && !/^[a-z]$/i.test(event.key);
  const key = (isOtherScript ? event.code.replace("Key", "") : event.key).toLowerCase();
  const isForControl =
    (target.matches("button, select") && ["enter", " "].includes(key)) ||
    (target.matches("select, aside *") && /^(arrow|page|home|end)/.test(key));
  if (event.altKey || isForControl || document.querySelector("dialog[open]")) return undefined;
  if (event.ctrlKey || event.metaKey) return (shiftKey ? CONTROL_SHIFT_KEYS : CONTROL_KEYS)[key];
  return (shiftKey && SHIFT_KEYS[key]) || PLAIN_KEYS[key];
}
