// A target judges {ours, peer, ratio}. One on the ratio gives null when the peer was not measured.
const onRatio = (text, holds) => ({ text, isMet: ({ ratio }) => (ratio === null ? null : holds(ratio)) });

export const atLeastTimes = (factor) => onRatio(`ratio >= ${factor}`, (ratio) => ratio >= factor);
export const atMostTimes = (factor) => onRatio(`ratio <= ${factor}`, (ratio) => ratio <= factor);
export const atMostOneIn = (parts) => onRatio(`ratio <= 1/${parts}`, (ratio) => ratio * parts <= 1);
export const atMost = (limit) => ({ text: `ours <= ${limit}`, isMet: ({ ours }) => ours <= limit });
export const atMostAbove = (margin) => ({
  text: `ours <= peer + ${margin}`,
  isMet: ({ ours, peer }) => ours <= peer + margin,
});
