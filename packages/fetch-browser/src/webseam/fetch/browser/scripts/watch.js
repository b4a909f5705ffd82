// Runs in the page's own world before its scripts, in every frame. It knows what the page is
// waiting for besides the network: timers, workers and WebAssembly.
(() => {
  const FIRINGS_BEFORE_RHYTHM = 2; // A delay that keeps being used drives a clock or a poll.
  const OVERDUE_MS = 1000;
  const WORK_MS = 2000; // Allowed for work whose length is not known.

  // A closed shadow root would hide its text from the snapshot.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };

  const pending = new Map(); // By timer, worker or promise: its delay, and when it is due.
  const firings = new Map(); // By delay.

  function expect(key, delay) {
    pending.set(key, { delay, due: performance.now() + delay });
  }

  for (const [name, repeats] of [["setTimeout", false], ["setInterval", true]]) {
    const start = window[name];
    window[name] = function (callback, written, ...rest) {
      const delay = Number(written) || 0;
      function fire() {
        firings.set(delay, (firings.get(delay) ?? 0) + 1);
        if (repeats) expect(timer, delay);
        else pending.delete(timer);
        callback.apply(window, rest);
      }
      const timer = start(typeof callback === "function" ? fire : callback, delay);
      expect(timer, delay);
      return timer;
    };
  }

  for (const name of ["clearTimeout", "clearInterval"]) {
    const clear = window[name];
    window[name] = function (timer) {
      pending.delete(timer);
      clear(timer);
    };
  }

  window.Worker = class extends Worker {
    constructor(...details) {
      super(...details);
      expect(this, WORK_MS);
      for (const name of ["message", "error"]) {
        this.addEventListener(name, () => pending.delete(this));
      }
    }

    postMessage(...details) {
      expect(this, WORK_MS);
      super.postMessage(...details);
    }
  };

  for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
    const begin = WebAssembly[name];
    WebAssembly[name] = (...details) => {
      const work = begin(...details);
      expect(work, WORK_MS);
      return work.finally(() => pending.delete(work));
    };
  }

  // The shortest delay, in seconds, of all that is awaited here and in the frames below.
  function shortestWait(hasGrown) {
    if (hasGrown) firings.clear(); // What looked like a clock may be adding content step by step.
    let shortest = Infinity;
    for (const { delay, due } of pending.values()) {
      const isRhythm = firings.get(delay) >= FIRINGS_BEFORE_RHYTHM;
      const isLost = performance.now() > due + OVERDUE_MS;
      if (!isRhythm && !isLost) shortest = Math.min(shortest, delay / 1000);
    }
    for (let index = 0; index in window; index++) {
      try {
        shortest = Math.min(shortest, window[index].__webseamShortestWait(hasGrown));
      } catch {
        // That frame is of another origin.
      }
    }
    return shortest;
  }

  Object.defineProperty(window, "__webseamShortestWait", { value: shortestWait });
})();
