// A button that copies each command.
"use strict";

function addCopyButtons(root) {
  if (!navigator.clipboard) return;
  for (const block of root.querySelectorAll(".command pre")) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
    button.addEventListener("click", async () => {
      const copied = await navigator.clipboard.writeText(block.querySelector("code").textContent).then(() => true, () => false);
      button.textContent = copied ? "Copied" : "Select it";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    block.append(button);
  }
}

addCopyButtons(document);
