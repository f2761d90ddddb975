// A starter bot for topseed. It plays every game, at random: improve `choose`.

// Returns one of `legal`. `topseed inspect GAME` shows what `state` holds.
function choose(state, legal, random) {
  // To debug, print to standard error: console.error(state);
  return legal[Math.floor(random() * legal.length)];
}

// Math.random can't be seeded, and a seeded game can be played again.
function generator(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 32n) / 2 ** 32;
  };
}

import("node:readline").then((readline) => {
  let random;
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.type === "start") {
      random = generator(message.seed);
      console.log(JSON.stringify({ ready: true }));
    } else if (message.type === "move") {
      console.log(JSON.stringify({ move: choose(message.state, message.legal, random) }));
    }
  });
});
