import "reflect-metadata";

// The library fails to load before that polyfill has run, and the bundler keeps no order among static imports.
export const x509 = await import("@peculiar/x509");
