/**
 * Make the button of copy_button.py copy `data.text` to the clipboard.
 * @param {{data: {text: string, name: string}, parentElement: ShadowRoot}} component
 */
export default function mountCopyButton({ data, parentElement }) {
  const button = /** @type {HTMLButtonElement} */ (parentElement.querySelector("button"));
  button.textContent = "Copy";
  button.ariaLabel = `Copy the ${data.name}`;
  button.onclick = () => {
    // navigator.clipboard is undefined over plain HTTP, which a server on a local network uses.
    const handleCopy = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", data.text);
      event.preventDefault();
      button.textContent = "Copied";
    };
    addEventListener("copy", handleCopy, true);
    document.execCommand("copy");
    removeEventListener("copy", handleCopy, true);
  };
}
