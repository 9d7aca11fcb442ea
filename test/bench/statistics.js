export const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];
export const median = (numbers) => quantile(numbers, 0.5);
export const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
export const rounded = (number, digits = 1) => Number(number.toFixed(digits));
