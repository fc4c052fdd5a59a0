# The bundle is JavaScript and WebAssembly, so one build serves every platform. Its code cache serves only the builder's.
FROM --platform=$BUILDPLATFORM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY tsconfig.json LICENSE ./
COPY scripts/build.js scripts/loader.cjs scripts/
COPY src src
RUN node scripts/build.js && cp LICENSE dist/

# Node and its libraries: no shell and no package manager. The operator writes no file.
FROM gcr.io/distroless/nodejs24-debian13:nonroot
COPY --from=build /src/dist /app
# Node 24 would let its young generation grow to a multiple of this, which is Node 20's size.
# V8's four helper threads would compete for the one core that the operator needs.
ENV NODE_OPTIONS="--max-semi-space-size=16 --v8-pool-size=1"
USER 65532:65532
EXPOSE 8080 8081
ENTRYPOINT ["/nodejs/bin/node", "/app/sealwright.js"]
CMD ["run"]
