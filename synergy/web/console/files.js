// Choosing files to send with a request.
import { field, fill, h } from "./dom.js";

export function filePicker(label, hint, suffixes) {
  let files = [];
  const list = h("ul.files");
  const input = h("input", { type: "file", multiple: true, accept: suffixes.join(","), onchange });

  function onchange() {
    const added = [...input.files];
    show([...files.filter((old) => !added.some((file) => file.name === old.name)), ...added]);
    input.value = "";
  }

  function show(chosen) {
    files = chosen;
    fill(list, files.map((file) => h("li", null, file.name, h("button.quiet", {
      type: "button",
      "aria-label": `Remove ${file.name}`,
      onclick: () => (show(files.filter((other) => other !== file)), input.focus()),
    }, "×"))));
  }

  const element = field(label, input, hint);
  element.append(list);
  return { element, files: () => files };
}

/** For each picker, its files as the API takes them. */
export async function uploads(limits, ...pickers) {
  const all = pickers.flatMap((picker) => picker.files());
  if (all.length > limits.files || all.reduce((sum, file) => sum + file.size, 0) > limits.bytes) {
    throw new Error(`That is too much to send. ${limit(limits)}`);
  }
  return Promise.all(pickers.map((picker) => Promise.all(picker.files().map(encoded))));
}

export const limit = ({ files, bytes }) => `Up to ${files} files and ${bytes / 1e6} MB in all.`;

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
}
