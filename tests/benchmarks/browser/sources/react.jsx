import { Suspense, use } from "react";
import { createRoot } from "react-dom/client";

const loading = fetch("harbours.json").then((reply) => reply.json());

function Harbours() {
  return use(loading).map(({ name, note }) => (
    <section key={name}>
      <h2>{name}</h2>
      <p>{note}</p>
    </section>
  ));
}

createRoot(document.getElementById("app")).render(
  <Suspense fallback="Loading…">
    <Harbours />
  </Suspense>,
);
