// Buttons that save or copy a chart, as it is drawn for a wide screen and in the colours that it has on this one.

const PNG_WIDTH = 1600;

// A dark screen recolours a chart with style rules, which a file of its own lacks.
function svgText(figure) {
  const shown = figure.querySelector(".wide svg");
  const copy = shown.cloneNode(true);
  for (const paint of ["fill", "stroke"]) {
    const originals = shown.querySelectorAll(`[${paint}^="#"]`);
    copy.querySelectorAll(`[${paint}^="#"]`).forEach((element, index) => {
      element.setAttribute(paint, getComputedStyle(originals[index])[paint]);
    });
  }
  return new XMLSerializer().serializeToString(copy);
}

async function pngBlob(figure) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgText(figure))}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = PNG_WIDTH;
  canvas.height = Math.round((PNG_WIDTH * image.height) / image.width);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

const blobs = {
  svg: (figure) => new Blob([svgText(figure)], { type: "image/svg+xml" }),
  png: pngBlob,
  csv: (figure) => new Blob([figure.dataset.csv], { type: "text/csv" }),
};

async function save(figure, extension) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await blobs[extension](figure));
  link.download = `${figure.dataset.name}.${extension}`;
  link.click();
}

async function copy(figure, status) {
  status.textContent = "";
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": pngBlob(figure) })]);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser refused to copy. Save it instead.";
  }
}

function addButton(caption, text, action) {
  const button = caption.appendChild(document.createElement("button"));
  button.textContent = text;
  button.addEventListener("click", action);
}

for (const figure of document.querySelectorAll("figure")) {
  const caption = figure.appendChild(document.createElement("figcaption"));
  const status = caption.appendChild(Object.assign(document.createElement("span"), { role: "status", className: "note" }));
  if (navigator.clipboard?.write) addButton(caption, "Copy", () => copy(figure, status));
  for (const extension of figure.dataset.csv ? ["svg", "png", "csv"] : ["svg", "png"]) {
    addButton(caption, `Save ${extension.toUpperCase()}`, () => save(figure, extension));
  }
}
