// Choosing files to send with a request.
import { field, fill, h } from "./dom.js";

// A file that misses the target would open in place of the page, and what was typed would be lost.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

/** Files are chosen or dropped. `changed` is called when there are more or fewer. */
export function filePicker(label, hint, suffixes, changed = () => {}) {
  let files = [];
  const [list, refused] = [h("ul.files"), h("p.problem", { role: "alert" })];
  const input = h("input", { type: "file", multiple: true, accept: suffixes.join(","), onchange: () => add([...input.files]) });
  const isReadable = (file) => suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix));

  function add(offered) {
    const [added, others] = [offered.filter(isReadable), offered.filter((file) => !isReadable(file))];
    show([...files.filter((old) => !added.some((file) => file.name === old.name)), ...added]);
    refused.textContent = others.length
      ? `${others.map((file) => file.name).join(", ")} cannot be read. The formats are ${suffixes.join(", ")}.`
      : "";
    input.value = "";
  }

  function show(chosen) {
    files = chosen;
    fill(list, files.map((file) => h("li", null, file.name, " ", h("small", null, size(file.size)), h("button.quiet", {
      type: "button",
      "aria-label": `Remove ${file.name}`,
      onclick: () => (show(files.filter((other) => other !== file)), input.focus()),
    }, "×"))));
    changed();
  }

  function ondrop(event) {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    zone.classList.remove("over");
    add([...event.dataTransfer.files]);
  }

  const element = field(label, input, hint);
  const zone = h("div.drop", {
    ondrop,
    ondragenter: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
  }, h("span", { "aria-hidden": "true" }, "Drop files here, or ", h("u", null, "choose them")));
  input.replaceWith(zone);
  zone.append(input);
  element.append(list, refused);
  return { element, ondrop, files: () => files, clear: () => show([]) };
}

export const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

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
