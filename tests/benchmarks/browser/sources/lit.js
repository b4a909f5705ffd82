import { LitElement, html, render } from "lit";

class HarbourCard extends LitElement {
  static properties = { name: {} };

  render() {
    return html`<h2>${this.name}</h2><p><slot></slot></p>`;
  }
}
customElements.define("harbour-card", HarbourCard);

const card = ({ name, note }) => html`<harbour-card name=${name}>${note}</harbour-card>`;
fetch("harbours.json")
  .then((reply) => reply.json())
  .then((harbours) => render(harbours.map(card), document.getElementById("app")));
