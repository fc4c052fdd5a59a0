// The library fails to load before the polyfill has run. The bundler keeps that order only within one chunk, so no
// other file imports either of them.
import "reflect-metadata";

export * as x509 from "@peculiar/x509";
