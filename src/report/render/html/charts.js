// Buttons that save or copy a chart, as it is drawn for a wide screen in the report's own theme.

const PNG_WIDTH = 1600;

const svgText = (figure) => new XMLSerializer().serializeToString(figure.querySelector(".wide svg"));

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

const copy = (figure) => navigator.clipboard.write([new ClipboardItem({ "image/png": pngBlob(figure) })]);

function addButton(caption, text, action) {
  const button = caption.appendChild(document.createElement("button"));
  button.textContent = text;
  button.addEventListener("click", action);
}

for (const figure of document.querySelectorAll("figure")) {
  const caption = figure.appendChild(document.createElement("figcaption"));
  if (navigator.clipboard?.write) addButton(caption, "Copy", () => copy(figure));
  for (const extension of figure.dataset.csv ? ["svg", "png", "csv"] : ["svg", "png"]) {
    addButton(caption, `Save ${extension.toUpperCase()}`, () => save(figure, extension));
  }
}
