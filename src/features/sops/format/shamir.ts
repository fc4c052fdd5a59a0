// Shamir's secret sharing over AES's field, GF(2⁸). A share is one value for each byte of the secret, and then its x.

/** No branch or table depends on the operands. */
function multiply(a: number, b: number): number {
  let product = 0;
  for (let bit = 7; bit >= 0; bit--) product = (product << 1) ^ (-(product >> 7) & 0x11b) ^ (-((b >> bit) & 1) & a);
  return product;
}

/** The inverse of x is x²⁵⁴. */
function invert(x: number): number {
  let power = x;
  for (let round = 0; round < 6; round++) power = multiply(multiply(power, power), x);
  return multiply(power, power);
}

/** Interpolates each byte at 0. Too few shares, or repeated ones, give a wrong secret and no error. */
export function combineShares(shares: readonly Buffer[]): Buffer {
  const xs = shares.map((share) => share.at(-1) ?? 0);
  const secret = Buffer.alloc((shares[0]?.length ?? 1) - 1);
  for (const [index, share] of shares.entries()) {
    const x = xs[index] ?? 0;
    const weight = xs.reduce(
      (all, other, at) => (at === index ? all : multiply(all, multiply(other, invert(x ^ other)))),
      1,
    );
    for (const [at, byte] of secret.entries()) secret[at] = byte ^ multiply(share[at] ?? 0, weight);
  }
  return secret;
}
