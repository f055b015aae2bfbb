// Five ops of nashcheck's protocol, in JavaScript with no dependencies.
// Check it:  nashcheck check -- node peer.js
"use strict";

const sum = (numbers) => numbers.reduce((total, x) => total + x, 0);
const dot = (xs, ys) => sum(xs.map((x, i) => x * ys[i]));

// A table [H][S][A1]..[Am][last] as [H][S][joint action][last]; the last player varies fastest.
const flatten = (table, players) => table.map((step) => step.map((cell) => cell.flat(players - 1)));
const joint = (mixes) => mixes.reduce((all, mix) => all.flatMap((p) => mix.map((q) => p * q)), [1]);

// The joint play at (h, s), or one for each pure action of a deviator.
function plays(strategy, h, s, deviator) {
  const mixes = strategy.map((part) => part[h][s]);
  if (deviator === null) return [joint(mixes)];
  const pure = (action) => mixes[deviator].map((_, a) => Number(a === action));
  return mixes[deviator].map((_, a) => joint(mixes.map((mix, j) => (j === deviator ? pure(a) : mix))));
}

// Backward induction for every player: values [H][S][m]. `worth` scores one play.
function induction(strategy, deviate, worth) {
  const [H, S] = [strategy[0].length, strategy[0][0].length];
  const values = Array(H + 1).fill(Array(S).fill(strategy.map(() => 0)));
  for (let h = H - 1; h >= 0; h--) {
    const ahead = strategy.map((_, j) => values[h + 1].map((state) => state[j]));
    values[h] = values[h].map((_, s) =>
      strategy.map((_, j) => {
        const options = plays(strategy, h, s, deviate ? j : null);
        return Math.max(...options.map((play) => worth(h, s, j, play, ahead[j])));
      }),
    );
  }
  return values.slice(0, H);
}

// Algorithm 2 (sign -1 for the lower bound, +1 for the upper), or with `deviate` Algorithm 3.
function bound({ data, strategy, bonus }, sign, deviate) {
  const m = strategy.length;
  const [next, paid] = [flatten(data.next_counts, m), flatten(data.reward_sums, m)];
  const [H, S, J] = [next.length, next[0].length, next[0][0].length];
  const samples = next.map((step) => Math.max(sum(step.flat(2)), 1));
  const iota = 32 * Math.log((16 * m * S * H * J * Math.max(...samples)) / bonus.delta);

  return induction(strategy, deviate, (h, s, j, play, ahead) => {
    const counts = next[h][s].map(sum);
    const unseen = sign > 0 ? H : 0;
    const q = counts.map((n, a) => (n ? (paid[h][s][a][j] + dot(next[h][s][a], ahead)) / n : unseen));
    const spread = sum(counts.map((n, a) => (n ? play[a] ** 2 / n : 0)));
    const width = H * Math.sqrt(spread * S * bonus.log_cover * iota) + Math.sqrt(iota) / Math.min(...samples);
    return Math.min(Math.max(dot(play, q) + sign * (bonus.scale ?? 1) * width, 0), H - h);
  });
}

const ops = {
  gap({ game, strategy }) {
    const [rewards, moves] = [game.rewards, game.transitions].map((t) => flatten(t, strategy.length));
    const worth = (h, s, j, play, ahead) =>
      dot(play, rewards[h][s].map((reward, a) => reward[j] + dot(moves[h][s][a], ahead)));
    const [values, best] = [false, true].map((d) => induction(strategy, d, worth)[0][game.initial_state]);
    return { gap: sum(best) - sum(values), values, best_response_values: best };
  },
  evaluate: (args) => ({ lower: bound(args, -1, false), upper: bound(args, +1, false) }),
  best_response: (args) => ({ upper: bound(args, +1, true) }),
  surrogate(args) {
    const atStart = (values) => sum(values[0][args.data.initial_state]);
    return { surrogate: atStart(bound(args, +1, true)) - atStart(bound(args, -1, false)) };
  },
  sbsm: ({ data, candidates, bonus }) =>
    candidates
      .map((strategy) => ({ strategy, ...ops.surrogate({ data, strategy, bonus }) }))
      .reduce((best, one) => (one.surrogate < best.surrogate ? one : best)),
};

const hello = () => ({ protocol: 1, name: "peer.js", operations: Object.keys(ops) });

require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, op, args } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ id, result: op === "hello" ? hello() : ops[op](args) }));
  } catch (error) {
    console.log(JSON.stringify({ id, error: String(error) }));
  }
});
