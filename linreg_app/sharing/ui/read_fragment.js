/**
 * Send the fragment of the page's URL to Python, up to `data.length` characters.
 * @param {StreamlitComponent} component
 */
export default function sendFragment({ data, setStateValue }) {
  setStateValue("fragment", location.hash.slice(1, 1 + data.length));
}
