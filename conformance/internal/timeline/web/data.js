// The page carries two gzipped attachments: the chart that chart.go describes, and trace.jsonl.

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function loadRun() {
  const [chart, trace] = await Promise.all([unpack("chart-data"), unpack("trace-data")]);
  const decoder = new TextDecoder();
  // A line is parsed only when it is looked at. The first is the header.
  const ends = [];
  for (let end = trace.indexOf(10); end >= 0; end = trace.indexOf(10, end + 1)) ends.push(end);
  return {
    events: [], faults: [], members: [], sizes: [], marks: [], log: [],
    ...JSON.parse(decoder.decode(chart)),
    recorded: (index) => JSON.parse(decoder.decode(trace.subarray(ends[index] + 1, ends[index + 1]))),
  };
}
