import { createApp } from "vue/dist/vue.esm-browser.prod.js";

createApp({
  data: () => ({ harbours: [] }),
  async mounted() {
    this.harbours = await (await fetch("harbours.json")).json();
  },
  template: `<section v-for="it in harbours"><h2>{{ it.name }}</h2><p>{{ it.note }}</p></section>`,
}).mount("#app");
