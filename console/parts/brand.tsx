export function Brand() {
  return (
    <span className="brand">
      <svg viewBox="0 0 24 24" aria-hidden="true">
        <path d="M12 1 3 4.5v7c0 5.5 3.8 9.7 9 11.5 5.2-1.8 9-6 9-11.5v-7z" />
        <rect x="7" y="10" width="10" height="3" rx="1" />
      </svg>
      Mustdeny
    </span>
  );
}
