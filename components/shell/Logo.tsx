export function Logo() {
  return (
    <span className="flex items-center gap-2 text-[0.9375rem] font-semibold tracking-tight">
      <svg aria-hidden="true" viewBox="0 0 16 16" className="size-4 fill-accent">
        <path d="M1 1h14v2H1zM1 9h4v6H1zM6 6h4v9H6zM11 11h4v4h-4z" />
      </svg>
      Headroom
    </span>
  );
}
