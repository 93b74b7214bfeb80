/**
 * Send the text of the text area of live_text_area.py after each edit.
 * @param {StreamlitComponent} component
 */
export default function mountLiveTextArea({ data, parentElement, setStateValue }) {
  const textArea = /** @type {HTMLTextAreaElement} */ (parentElement.querySelector("textarea"));
  // This function runs again with each reply, whose text may be older than the text area's.
  if (!textArea.oninput) {
    textArea.before(data.label);
    const { text: value, placeholder, max_length: maxLength } = data;
    Object.assign(textArea, { value, placeholder, maxLength });
  }
  textArea.oninput = () => setStateValue("text", textArea.value.toWellFormed());
}
