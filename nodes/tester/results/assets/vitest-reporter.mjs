// Vitest loads reporters through Vite, whose module cache is not Node's, so the preload hands the class over.
export default globalThis[Symbol.for("spokes.vitestReporter")];
