// Turns the frames just before this script into one figure and a range input.
{
  const container = document.currentScript.previousElementSibling;
  const frames = [...container.querySelectorAll("[data-position]")];
  const start = frames[0].dataset.position;
  frames.sort((a, b) => a.dataset.position - b.dataset.position);
  const images = frames.map((frame) => frame.querySelector("img"));
  const values = frames.map((frame) => frame.dataset.value);

  const input = document.createElement("input");
  Object.assign(input, { type: "range", min: 0, max: frames.length - 1, step: 1, value: start });
  input.autocomplete = "off"; // or Back restores the handle, with no event to move the picture
  input.setAttribute("aria-label", container.dataset.label);
  const output = document.createElement("output");
  // A fixed width, so that the track does not move under the pointer.
  output.style.minWidth = `${Math.max(...values.map((value) => value.length)) + 1}ch`;
  const control = document.createElement("label");
  control.className = "affectlib-control";
  control.style.cssText = "display:flex;gap:.8rem;align-items:center"; // JupyterLab has no book CSS
  control.append(container.dataset.label, input, output);

  function show() {
    images.forEach((image, position) => (image.hidden = position !== input.valueAsNumber));
    output.textContent = values[input.valueAsNumber];
    input.setAttribute("aria-valuetext", output.textContent);
  }
  input.addEventListener("input", show);
  container.replaceChildren(...images, control);
  show();
}
