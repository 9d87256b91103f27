import { createRoot } from "react-dom/client";
import { Brand } from "../parts/brand.tsx";
import "../styles/app.css";

const root = document.getElementById("root");
if (root) createRoot(root).render(<Brand />);
