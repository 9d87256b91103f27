import { createRoot } from "react-dom/client";
import "../styles/app.css";
import { Console } from "./console.tsx";

const root = document.getElementById("root");
if (root) createRoot(root).render(<Console />);
