declare module "virtual:engine" {
  const engine: {
    folder: string;
    start: import("./api.ts").Start;
    opening: {
      request: import("../state/setup.ts").Request;
      described: import("./api.ts").Described;
      answer: import("./api.ts").Answer;
    };
  };
  export default engine;
}
