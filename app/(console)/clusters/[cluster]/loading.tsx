export default function Loading() {
  return (
    <div role="status" aria-label="Loading" className="space-y-4 motion-safe:animate-pulse">
      <div className="h-7 w-48 rounded bg-sunken" />
      <div className="h-5 w-2/3 rounded bg-sunken" />
      <div className="h-64 rounded-xl bg-sunken" />
    </div>
  );
}
